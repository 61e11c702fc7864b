/*
 * The row below the header that names the views, each with the key that opens it. panels/panels.h
 * declares its functions.
 */
#include <string.h>

#include "panels/panels.h"

/* An item is a space, the digit, a space, the name and a space. */
#define ITEM_EXTRA_CELLS 4

void view_bar_draw(struct console *console, struct canvas *canvas, struct rect area)
{
	struct pen pen = pen_at(canvas, area, 0);

	console->view_bar = area;
	for (enum view_id id = 0; console->views[id]->is_on_tab; id++) {
		bool is_open = id == console->view_stack[0];

		pen_format(&pen, is_open ? STYLE_SELECTED : STYLE_STRONG, " %u", id + 1);
		pen_format(&pen, is_open ? STYLE_SELECTED : STYLE_FAINT, " %s ",
			   console->views[id]->name);
	}
}

int view_bar_key_at(const struct console *console, int x)
{
	for (enum view_id id = 0; console->views[id]->is_on_tab; id++) {
		x -= (int)strlen(console->views[id]->name) + ITEM_EXTRA_CELLS;
		if (x < 0)
			return '1' + (int)id;
	}
	return 0;
}
