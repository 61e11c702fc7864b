/*
 * The bottom line of every view. It lists the keys that would do something now, or shows the prompt
 * while one is open. panels/panels.h declares the panel, and the views in views/ list it.
 */
#include <string.h>

#include "keys/keys.h"
#include "panels/panels.h"
#include "qos/memory.h"

static struct height_request measure_key_bar_panel(const struct console *console, int width)
{
	return (struct height_request){ .rows[TIER_LEAST] =
						console->prompt.kind
							? prompt_height(&console->prompt, width)
							: 1 };
}

static int measure_key_name(const struct key_binding *key)
{
	return (int)strcspn(key->names, " ");
}

/* Returns the cells that the key and its label take, or 0 if it has no label at present. */
static int measure_key(const struct console *console, const struct key_binding *key)
{
	const char *label = key->label ? key->label(console) : NULL;

	return label ? measure_key_name(key) + (int)strlen(label) + 3 : 0;
}

/*
 * Keys get room in the key bar by priority, and then in the order of the table in keys/keys.c. This
 * returns the first key that does not fit, or NULL if all keys fit.
 */
static const struct key_binding *find_first_left_out(const struct console *console)
{
	int room = console->key_bar.width;

	for (int priority = KEYS_TOP_PRIORITY; priority >= 0; priority--) {
		for_each(key, keys, key_binding_count) {
			room -= key->priority == priority ? measure_key(console, key) : 0;
			if (room < 0)
				return key;
		}
	}
	return NULL;
}

static int measure_shown_key(const struct console *console, const struct key_binding *key,
			     const struct key_binding *left_out)
{
	bool is_shown = !left_out || key->priority > left_out->priority ||
			(key->priority == left_out->priority && key < left_out);

	return is_shown ? measure_key(console, key) : 0;
}

int key_bar_key_at(const struct console *console, int x)
{
	const struct key_binding *left_out = find_first_left_out(console);

	for_each(key, keys, key_binding_count) {
		x -= measure_shown_key(console, key, left_out);
		if (x < 0)
			return key->codes[0];
	}
	return 0;
}

static void draw_key_bar_panel(struct console *console, struct canvas *canvas, struct rect area)
{
	struct pen pen = pen_at(canvas, area, 0);

	if (console->prompt.kind) {
		prompt_draw(&console->prompt, canvas, area);
		return;
	}
	console->key_bar = area;
	const struct key_binding *left_out = find_first_left_out(console);

	for_each(key, keys, key_binding_count) {
		if (!measure_shown_key(console, key, left_out))
			continue;
		pen_format(&pen, STYLE_STRONG, " %.*s ", measure_key_name(key), key->names);
		pen_format(&pen, STYLE_SELECTED, "%s ", key->label(console));
	}
	pen_repeat(&pen, STYLE_SELECTED, " ", pen_room(&pen));
}

const struct panel key_bar_panel = { .measure = measure_key_bar_panel,
				     .draw = draw_key_bar_panel,
				     .priority = 8 };
