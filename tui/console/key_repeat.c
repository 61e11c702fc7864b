#include "console/key_repeat.h"

bool repeat_press(struct repeat *repeat, int key, int64_t now_ns)
{
	int64_t gap_ns = now_ns - repeat->last_ns;
	bool is_fresh = key != repeat->key || gap_ns > REPEAT_LONGEST_DELAY_NS;
	bool goes_on = repeat->is_waiting || (repeat->is_repeating && gap_ns < REPEAT_RELEASE_NS);

	*repeat = (struct repeat){
		.key = key,
		.last_ns = now_ns,
		.is_waiting = !is_fresh && !goes_on,
		.is_repeating = !is_fresh && goes_on,
	};
	return is_fresh;
}

int64_t repeat_due_ns(const struct repeat *repeat)
{
	return repeat->is_waiting ? repeat->last_ns + REPEAT_WAIT_NS : TIME_NEVER;
}

int repeat_take(struct repeat *repeat, int64_t now_ns)
{
	if (!repeat->is_waiting || now_ns < repeat_due_ns(repeat))
		return 0;
	repeat->is_waiting = false;
	return repeat->key;
}
