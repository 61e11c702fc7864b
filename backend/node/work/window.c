#include "node/work/window.h"

#include <string.h>

#include "qos/clock.h"

/* Both are a little short of a round number, since refreshes come a little early or late. */
#define SHORTEST_PART_NS (900 * NS_PER_MS)
#define SHORTEST_WINDOW_NS (9500 * NS_PER_MS)

size_t window_count_parts(const struct window *window, int64_t now_ns)
{
	size_t parts = 1;

	while (parts < WINDOW_PARTS && now_ns - window->began_ns[parts - 1] < SHORTEST_WINDOW_NS)
		parts++;
	return parts;
}

double window_total(const struct window_sum *sum, size_t parts)
{
	double total = 0;

	for (size_t i = 0; i < parts; i++)
		total += sum->seconds[i];
	return total;
}

bool window_advance(struct window *window, int64_t now_ns)
{
	if (now_ns - window->began_ns[0] < SHORTEST_PART_NS)
		return false;
	memmove(window->began_ns + 1, window->began_ns, (WINDOW_PARTS - 1) * sizeof(int64_t));
	window->began_ns[0] = now_ns;
	return true;
}

void window_shift(struct window_sum *sum)
{
	memmove(sum->seconds + 1, sum->seconds, (WINDOW_PARTS - 1) * sizeof(float));
	sum->seconds[0] = 0;
}
