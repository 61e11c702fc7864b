/* Parts of the hardware views, which know the GPU or card to show. @gpus may be NULL. */
#ifndef PANELS_HARDWARE_H
#define PANELS_HARDWARE_H

#include "panels/panels.h"
#include "tables/gpu_users.h"

struct height_request slots_measure(const struct gpu_row *gpus, const char *why_none, int width);
void slots_draw(const struct snapshot *snapshot, const struct gpu_row *gpus,
		const struct gpu_users *users, const char *why_none, struct canvas *canvas,
		struct rect area);

struct height_request sensors_measure(const struct gpu_row *gpus, int width);
void sensors_draw(const struct history *history, const struct gpu_row *gpus, struct canvas *canvas,
		  struct rect area);

#endif
