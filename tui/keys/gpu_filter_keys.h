/* The keys that narrow a list to some GPUs. keys/keys.c binds them. */
#ifndef KEYS_GPU_FILTER_KEYS_H
#define KEYS_GPU_FILTER_KEYS_H

#include "console/console.h"

/* Opens the filter's prompt with "gpu:" already typed. */
void gpu_filter_prompt(struct console *console, struct input_event input);
const char *gpu_filter_label(const struct console *console);

/* Shows the jobs on the GPUs of the selected service, or of the selected job. */
void gpu_filter_show_neighbours(struct console *console, struct input_event input);
const char *gpu_filter_neighbours_label(const struct console *console);

#endif
