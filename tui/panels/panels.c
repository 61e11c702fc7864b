#include "panels/panels.h"

#include "qos/memory.h"

void panels_draw(const struct panel *const *panels, struct console *console, struct canvas *canvas)
{
	struct layout_band bands[LAYOUT_MAX_BANDS] = { 0 };
	struct rect places[LAYOUT_MAX_BANDS];
	size_t count = 0;

	for (; panels[count]; count++)
		bands[count] = (struct layout_band){ .request = panels[count]->measure(
							     console, canvas->width),
						     .priority = panels[count]->priority,
						     .fills = panels[count]->fills };
	layout_stack(bands, count, (struct rect){ 0, 0, canvas->width, canvas->height }, places);
	for (size_t i = 0; i < count; i++)
		if (places[i].height)
			panels[i]->draw(console, canvas, places[i]);
}

struct height_request panels_measure_list(const struct list *list, int useful)
{
	int whole = 1 + MAX((int)list->count, 1);

	return (struct height_request){
		.rows[TIER_LEAST] = 2,
		.rows[TIER_USEFUL] = MIN(whole, 1 + useful),
		.rows[TIER_WHOLE] = whole,
	};
}
