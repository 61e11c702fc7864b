/*
 * Tests that each GPU generation's MQD layout is decoded from its own words, and still is after the
 * MQD has been exported to a snapshot and parsed again.
 */
#include <stdlib.h>

#include "node/kfd/mqd_export.h"
#include "qos/memory.h"
#include "support/unit.h"

TEST(each_generation_has_its_own_cu_mask_words)
{
	static const struct {
		int64_t version;
		uint32_t xcc_stride;
		const char *layout;
		int64_t cus;
	} cases[] = {
		{ 90010, 0, "v9", 1 + 2 },	 { 90402, 0x3000, "v9", 1 },
		{ 100300, 0, "v10", 1 },	 { 110000, 0, "v11", 1 + 4 },
		{ 120001, 0, "v12", 1 + 4 + 8 },
	};
	uint32_t words[MQD_COMPUTE_WORDS] = {
		MQD_COMPUTE_HEADER, [23] = 1,	 [25] = 0xffff, [39] = 3,
		[47] = 0xf,	    [59] = 0xff, [134] = 7,	[136] = 0x12
	};
	struct decoded_mqd descriptor = { .words = words,
					  .word_count = ARRAY_SIZE(words),
					  .copies = 1 };
	struct arena arena = { 0 };

	for_each(want, cases, ARRAY_SIZE(cases)) {
		words[226] = want->xcc_stride;
		mqd_decode(&descriptor, QUEUE_COMPUTE, mqd_layout_of(known_int(want->version)));
		struct queue queue = { .type = QUEUE_COMPUTE,
				       .mqd = mqd_export(&arena, &descriptor, 0, true) };
		struct mqd_copy copy = mqd_copy_parse(&queue, queue.mqd->dumps[0].words);

		assert_int_equal(descriptor.ring.base.value, 0x1200);
		assert_memory_equal(copy.words, words, sizeof(words));
		assert_string_equal(copy.mqd.layout, want->layout);
		assert_int_equal(copy.mqd.cus.value, want->cus);
		assert_string_equal(mqd_copy_word_name(&queue, &copy, 134), "queue_priority");
		free(copy.words);
	}
	arena_clear(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_generation_has_its_own_cu_mask_words),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
