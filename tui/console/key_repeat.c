#include "console/key_repeat.h"

bool key_repeat_press(struct key_repeat *repeat, int key, int64_t now_ns)
{
	int64_t gap_ns = now_ns - repeat->last_ns;
	bool is_fresh = key != repeat->key || gap_ns > KEY_REPEAT_LONGEST_DELAY_NS;
	bool goes_on =
		repeat->is_waiting || (repeat->is_repeating && gap_ns < KEY_REPEAT_RELEASE_NS);

	*repeat = (struct key_repeat){
		.key = key,
		.last_ns = now_ns,
		.is_waiting = !is_fresh && !goes_on,
		.is_repeating = !is_fresh && goes_on,
	};
	return is_fresh;
}

int64_t key_repeat_due_ns(const struct key_repeat *repeat)
{
	return repeat->is_waiting ? repeat->last_ns + KEY_REPEAT_WAIT_NS : TIME_NEVER;
}

int key_repeat_pop_due(struct key_repeat *repeat, int64_t now_ns)
{
	if (!repeat->is_waiting || now_ns < key_repeat_due_ns(repeat))
		return 0;
	repeat->is_waiting = false;
	return repeat->key;
}
