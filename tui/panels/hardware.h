/*
 * The Slots and Sensors panels, in slots.c and sensors.c. views/hardware.c wraps them, because only
 * the view knows which GPU is meant. @gpus is the row of that GPU, or of a card with its
 * partitions. If it is NULL, the measure functions ask for no rows.
 */
#ifndef PANELS_HARDWARE_H
#define PANELS_HARDWARE_H

#include "panels/panels.h"
#include "tables/gpu_users.h"

/* @why_none is the text to show if the slots have not been read. */
struct height_request slots_measure(const struct gpu_row *gpus, const char *why_none, int width);
void slots_draw(const struct snapshot *snapshot, const struct gpu_row *gpus,
		const struct gpu_users *users, const char *why_none, struct canvas *canvas,
		struct rect area);

struct height_request sensors_measure(const struct gpu_row *gpus, int width);
void sensors_draw(const struct history *history, const struct gpu_row *gpus, struct canvas *canvas,
		  struct rect area);

#endif
