#include "helpers/symbols/label.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

#define ANONYMOUS "(anonymous namespace)::"
#define ELLIPSIS "..."

static bool is_in_identifier(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

/*
 * Copies @name without its namespaces and parameters, and returns the new length. A scope that is
 * a function or a template stays, since it is all that says where a lambda comes from.
 */
static size_t copy_essentials(const char *name, char *out)
{
	size_t length = 0;
	int depth = 0;

	for (const char *next = text_after(name, "void ") ?: name; *next;) {
		if (text_after(next, ANONYMOUS)) {
			next += strlen(ANONYMOUS);
		} else if (text_after(next, "::") && length && is_in_identifier(out[length - 1])) {
			while (length && is_in_identifier(out[length - 1]))
				length--;
			next += 2;
		} else if (*next == '(' && !depth && length) {
			break;
		} else if (text_after(next, " >")) {
			next++;
		} else {
			depth += (*next == '<') - (*next == '>');
			out[length++] = *next++;
		}
	}
	out[length] = '\0';
	return length;
}

/* Returns where to cut @text, at or before @limit: after a whole word, if one ends near there. */
static size_t find_cut(const char *text, size_t limit)
{
	for (size_t cut = limit; cut > limit / 2; cut--)
		if (strchr("<>,(_", text[cut]) && isalnum((unsigned char)text[cut - 1]))
			return cut;
	return limit;
}

void label_make(const char *name, char label[SYMBOLS_LABEL_BYTES])
{
	char *essentials = memory_copy_text(name);
	/* A name without parameters is not C++, and all of it may matter. */
	const char *text =
		strchr(name, '(') && copy_essentials(name, essentials) ? essentials : name;

	if (strlen(text) < SYMBOLS_LABEL_BYTES)
		text_format(label, SYMBOLS_LABEL_BYTES, "%s", text);
	else
		text_format(label, SYMBOLS_LABEL_BYTES, "%.*s" ELLIPSIS,
			    (int)find_cut(text, SYMBOLS_LABEL_BYTES - sizeof(ELLIPSIS)), text);
	free(essentials);
}
