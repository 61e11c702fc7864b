#include "cli/checklist.h"

#include <stdio.h>
#include <string.h>

#include "qos/text.h"

#define STATE_WIDTH 8
#define NAME_WIDTH 17
#define TEXT_WIDTH (80 - STATE_WIDTH - NAME_WIDTH)

/*
 * Returns the length of the next line. It breaks only at spaces, so that a path can be copied
 * whole.
 */
static size_t measure_line(const char *text)
{
	if (strlen(text) <= TEXT_WIDTH)
		return strlen(text);
	const char *space = memrchr(text, ' ', TEXT_WIDTH + 1);

	return space ? (size_t)(space - text) : strcspn(text, " ");
}

static void print_wrapped(const char *state, const char *name, const char *text)
{
	do {
		size_t length = measure_line(text);

		printf("%-*s%-*s%.*s\n", STATE_WIDTH, state, NAME_WIDTH, name, (int)length, text);
		text += length + strspn(text + length, " ");
		state = name = "";
	} while (*text);
}

void checklist_print(const struct check *check)
{
	char fix[640];

	print_wrapped(check->state == CHECK_FAILED ? "FAILED"
						   : enum_word(&check_state_names, check->state),
		      check->name, check->finding);
	if (check->fix)
		print_wrapped("", "", text_format(fix, sizeof(fix), "Fix: %s", check->fix));
}
