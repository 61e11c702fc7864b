#include "panels/panels.h"

#include "qos/memory.h"

void panels_draw(const struct panel *const *panels, struct console *console, struct canvas *canvas)
{
	struct layout_slot slots[LAYOUT_MAX_SLOTS] = { 0 };
	struct rect places[LAYOUT_MAX_SLOTS];
	size_t count = 0;

	for (; panels[count]; count++)
		slots[count] =
			(struct layout_slot){ panels[count]->measure(console, canvas->width),
					      panels[count]->priority, panels[count]->fills };
	layout_stack(slots, count, (struct rect){ 0, 0, canvas->width, canvas->height }, places);
	for (size_t i = 0; i < count; i++)
		if (places[i].height)
			panels[i]->draw(console, canvas, places[i]);
}

struct height_request panels_measure_list(const struct list *list, int useful)
{
	int whole = 1 + MAX((int)list->count, 1);

	return (struct height_request){ { 2, MIN(whole, 1 + useful), whole } };
}
