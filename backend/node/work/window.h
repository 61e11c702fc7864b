/*
 * Sums of time over the last ten seconds. A sum is kept in parts of about a second, the newest
 * first. One struct window says when each part began, for all sums alike.
 */
#ifndef NODE_WORK_WINDOW_H
#define NODE_WORK_WINDOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WINDOW_PARTS 11

struct window {
	int64_t began_ns[WINDOW_PARTS];
};

/* Add to a sum through seconds[0]. */
struct window_sum {
	float seconds[WINDOW_PARTS];
};

/* Returns how many of the newest parts it takes to cover ten seconds. */
size_t window_count_parts(const struct window *window, int64_t now_ns);
double window_total(const struct window_sum *sum, size_t parts);

/* Begins a new part if it is time. If this returns true, call window_shift() on every sum. */
bool window_advance(struct window *window, int64_t now_ns);
void window_shift(struct window_sum *sum);

#endif
