/* The keys that would do something now, or the prompt that is open. */
#include <string.h>

#include "console/keys.h"
#include "panels/panels.h"
#include "qos/memory.h"

static struct layout_wish wish(const struct console *console, int width)
{
	return (struct layout_wish){ { console->prompt.kind ? prompt_height(&console->prompt, width)
							    : 1 } };
}

static int name_cells(const struct key *key)
{
	return (int)strcspn(key->names, " ");
}

static int cells_of(const struct console *console, const struct key *key, int least_priority)
{
	const char *label =
		key->label && key->priority >= least_priority ? key->label(console) : NULL;

	return label ? name_cells(key) + (int)strlen(label) + 3 : 0;
}

/* The lowest priority at which all keys fit. */
static int least_priority(const struct console *console)
{
	int least = 0;

	for (; least < KEYS_TOP_PRIORITY; least++) {
		int cells = 0;

		for_each(key, keys, key_count)
			cells += cells_of(console, key, least);
		if (cells <= console->key_bar.width)
			break;
	}
	return least;
}

int key_bar_key_at(const struct console *console, int x)
{
	int least = least_priority(console);

	for_each(key, keys, key_count) {
		x -= cells_of(console, key, least);
		if (x < 0)
			return key->codes[0];
	}
	return 0;
}

static void draw(struct console *console, struct canvas *canvas, struct rect area)
{
	struct pen pen = pen_at(canvas, area, 0);

	if (console->prompt.kind) {
		prompt_draw(&console->prompt, canvas, area);
		return;
	}
	console->key_bar = area;
	int least = least_priority(console);

	for_each(key, keys, key_count) {
		if (!cells_of(console, key, least))
			continue;
		pen_format(&pen, STYLE_STRONG, " %.*s ", name_cells(key), key->names);
		pen_format(&pen, STYLE_SELECTED, "%s ", key->label(console));
	}
	pen_repeat(&pen, STYLE_SELECTED, " ", pen_room(&pen));
}

const struct panel key_bar_panel = { wish, draw, .priority = 8 };
