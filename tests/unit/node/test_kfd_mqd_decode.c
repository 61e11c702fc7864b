/*
 * Tests that an MQD's fields are read from the right words for each GPU generation and ring format.
 */
#include "node/kfd/mqd_decode.h"
#include "qos/memory.h"
#include "support/unit.h"

TEST(sdma_fields_follow_the_layout)
{
	static const struct {
		int64_t version, read, write, doorbell, engine;
	} cases[] = {
		{ 90402, 0x2000000024, 0x200000001c, 22, 504 },
		{ 100300, 0x2000000024, 0x200000001c, 22, 512 },
		{ 110000, 0x1c00000020, 0x680000006c, 19, 504 },
		{ 120001, 0x200000001c, 0x6400000060, 17, 504 },
		{ 0, 0, 0, 0, 0 },
	};
	uint32_t words[MQD_SDMA_V10_WORDS];
	struct decoded_mqd descriptor = { .words = words, .word_count = ARRAY_SIZE(words) };

	for (uint32_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = 4 * i;
	for_each(want, cases, ARRAY_SIZE(cases)) {
		mqd_decode(&descriptor, QUEUE_SDMA, mqd_layout_of(known_int(want->version)));
		assert_int_equal(descriptor.ring.base.value, 0x80000000400);
		assert_int_equal(descriptor.ring.read_address.value, want->read);
		assert_int_equal(descriptor.ring.write_address.value, want->write);
		assert_int_equal(descriptor.mqd.doorbell.value, want->doorbell);
		assert_int_equal(descriptor.mqd.sdma_engine.value, want->engine);
	}
	mqd_decode(&descriptor, QUEUE_SDMA, mqd_layout_of(known_int(120500)));
	assert_null(descriptor.mqd.layout);
	assert_false(descriptor.ring.base.known);
}

TEST(pm4_is_not_taken_for_aql)
{
	uint32_t words[MQD_COMPUTE_WORDS] = { MQD_COMPUTE_HEADER };
	struct decoded_mqd descriptor = { .words = words, .word_count = ARRAY_SIZE(words) };

	mqd_decode(&descriptor, QUEUE_COMPUTE, MQD_V9);
	assert_string_equal(descriptor.mqd.format, "pm4");
	assert_false(descriptor.mqd.packets_read.known);
	assert_int_equal(mqd_guess_ring(QUEUE_COMPUTE, 0x7008).format, RING_PM4);
	assert_int_equal(mqd_guess_ring(QUEUE_COMPUTE, 0x7038).read_address.value, 0x7080);
	assert_false(mqd_guess_ring(QUEUE_COMPUTE, 0x7010).read_address.known);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sdma_fields_follow_the_layout),
		cmocka_unit_test(pm4_is_not_taken_for_aql),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
