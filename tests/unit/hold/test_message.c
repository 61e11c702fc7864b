/* The wire format of the holder, and the error text of each cause. */
#include "hold/protocol/error_text.h"
#include "hold/protocol/message.h"
#include "support/unit.h"

static const struct message full = {
	.type = MESSAGE_ENDED,
	.claim = UINT64_MAX,
	.process = { 4194304, 123456789012 },
	.terms = { HOLD_KIND_GOVERNOR, "a-name-that-fills-the-whole-room", HOLD_NO_LIMIT, 2, 3,
		   255 },
	.linger = true,
	.in_min_run = true,
	.queues = 1024,
	.driver_ns = 4,
	.deadline_ns = 5,
	.outcome = { HOLD_TRACED, 77 },
};

TEST(a_message_decodes_to_what_was_encoded)
{
	uint8_t bytes[MESSAGE_MAX_BYTES];
	struct message back;
	size_t size = message_encode(&full, bytes);

	/* With room to spare, so that a longer message cannot be cut down to a valid one. */
	assert_in_range(size, 1, MESSAGE_MAX_BYTES - 1);
	assert_true(message_decode(bytes, size, &back));
	assert_memory_equal(&back, &full, sizeof(full));
}

TEST(only_the_exact_size_and_version_are_read)
{
	uint8_t bytes[MESSAGE_MAX_BYTES] = { 0 };
	struct message back;
	size_t size = message_encode(&full, bytes);

	for (size_t other = 0; other <= sizeof(bytes); other++)
		assert_int_equal(message_decode(bytes, other, &back), other == size);
	bytes[3]++;
	assert_false(message_decode(bytes, size, &back));
}

TEST(whatever_decodes_is_what_an_encoder_makes)
{
	unsigned seed = 1, accepted = 0, rounds = 20000;

	for (unsigned round = 0; round < rounds; round++) {
		uint8_t bytes[MESSAGE_MAX_BYTES], again[MESSAGE_MAX_BYTES];
		struct message back;
		size_t size = message_encode(&full, bytes);

		for (int i = 0; i < 3; i++)
			bytes[(size_t)rand_r(&seed) % size] = (uint8_t)rand_r(&seed);
		if (!message_decode(bytes, size, &back))
			continue;
		accepted++;
		assert_in_range(back.type, 0, MESSAGE_TYPE_COUNT - 1);
		assert_in_range(back.outcome.cause, 0, HOLD_CAUSE_COUNT - 1);
		assert_true(back.process.pid >= 0 && back.terms.limit_ns >= 0);
		assert_in_range(strlen(back.terms.who), 0, HOLD_WHO_SIZE - 1);
		assert_int_equal(message_encode(&back, again), size);
		assert_memory_equal(again, bytes, size);
	}
	assert_in_range(accepted, 1, rounds - 1);
}

TEST(a_status_is_read_whole_or_not_at_all)
{
	static struct hold_status status = { 42, true, 7, HOLD_MAX_CLAIMS, { { 0 } } };
	uint8_t bytes[MESSAGE_STATUS_MAX_BYTES] = { 0 };
	struct hold_status back;
	size_t size;

	for (int i = 0; i < HOLD_MAX_CLAIMS; i++) {
		struct hold_claim *claim = &status.claims[i];

		claim->id = (uint64_t)i + 1;
		claim->kind = HOLD_KIND_SCRIPT;
		strcpy(claim->who, "root");
		claim->claimant = 100 + i;
		claim->suspending = true;
		claim->since_ns = 9;
		claim->deadline_ns = HOLD_NO_LIMIT;
	}
	size = message_encode_status(&status, bytes);
	assert_true(message_decode_status(bytes, sizeof(bytes), &back));
	assert_memory_equal(&back, &status, sizeof(status));
	for (size_t i = 0; i < size; i++) {
		assert_false(message_decode_status(bytes, i, &back));
		bytes[i] ^= 1;
		assert_false(message_decode_status(bytes, size, &back));
		bytes[i] ^= 1;
	}
}

TEST(every_cause_has_an_error_text)
{
	char text[HOLD_ERROR_TEXT_SIZE];

	for (enum hold_cause cause = HOLD_OK + 1; cause < HOLD_CAUSE_COUNT; cause++) {
		for (int detail = 0; detail < 140; detail++) {
			hold_error_text(hold_outcome(cause, detail), 4194304, text);
			assert_in_range(strlen(text), 10, HOLD_ERROR_TEXT_SIZE - 2);
			assert_null(strpbrk(text, "{}"));
		}
	}
	assert_string_equal(hold_error_text(hold_outcome(HOLD_TRACED, 7), 12, text),
			    "process 12 is traced by process 7; detach that debugger first");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_message_decodes_to_what_was_encoded),
		cmocka_unit_test(only_the_exact_size_and_version_are_read),
		cmocka_unit_test(whatever_decodes_is_what_an_encoder_makes),
		cmocka_unit_test(a_status_is_read_whole_or_not_at_all),
		cmocka_unit_test(every_cause_has_an_error_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
