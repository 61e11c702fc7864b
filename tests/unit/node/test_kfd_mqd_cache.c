/* Tests that the cache of a queue's MQD gives back its words, and remembers their last change. */
#include "node/kfd/mqd_cache.h"
#include "node/kfd/mqd_export.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "support/unit.h"

#define COPIES 3
#define MOST_WORDS 130

static struct decoded_mqd make_descriptor(uint32_t *words, size_t count, unsigned *seed)
{
	int zero_percent = rand_r(seed) % 101;
	size_t total = COPIES * count;

	for_each(word, words, total)
		*word = rand_r(seed) % 100 < zero_percent ? 0 : (uint32_t)rand_r(seed) * 2 + 1;
	return (struct decoded_mqd){ .words = words, .word_count = count, .copies = COPIES };
}

TEST(any_words_come_back_as_they_were_read)
{
	uint32_t first[COPIES * MOST_WORDS], second[COPIES * MOST_WORDS];
	unsigned seed = 1;

	for (size_t count = 1; count <= MOST_WORDS; count++) {
		struct decoded_mqd before = make_descriptor(first, count, &seed);
		struct decoded_mqd now = make_descriptor(second, count, &seed);
		struct arena arena = { 0 };

		second[0] = ~first[0];
		struct mqd_cache *kept = mqd_cache_update(mqd_cache_update(NULL, &before), &now);
		const struct mqd *got = mqd_cache_publish(&arena, kept, 0, true);

		now.words_before = first;
		const struct mqd *want = mqd_export(&arena, &now, 0, true);

		assert_int_equal(got->dump_count, COPIES);
		for (size_t copy = 0; copy < COPIES; copy++) {
			assert_string_equal(got->dumps[copy].words, want->dumps[copy].words);
			assert_string_equal(got->dumps[copy].words_before,
					    want->dumps[copy].words_before);
		}
		mqd_cache_free(kept);
		arena_clear(&arena);
	}
}

static const struct mqd *read_at(struct mqd_cache **kept, struct arena *arena, int second,
				 uint32_t word, size_t count)
{
	struct decoded_mqd fresh = { .words = (uint32_t[]){ 0, word, 0 },
				     .word_count = count,
				     .copies = 1,
				     .read_ns = second * NS_PER_S };

	*kept = mqd_cache_update(*kept, &fresh);
	return mqd_cache_publish(arena, *kept, fresh.read_ns, true);
}

TEST(a_change_is_remembered_until_the_next)
{
	struct mqd_cache *kept = NULL;
	struct arena arena = { 0 };

	read_at(&kept, &arena, 1, 5, 2);
	assert_false(read_at(&kept, &arena, 2, 5, 2)->changed_ms.known);
	read_at(&kept, &arena, 3, 6, 2);
	const struct mqd *mqd = read_at(&kept, &arena, 7, 6, 2);

	assert_int_equal(mqd->changed_ms.value, 4000);
	assert_string_equal(mqd->dumps->words_before, "00000000 00000005");

	mqd = read_at(&kept, &arena, 8, 6, 3);
	assert_false(mqd->changed_ms.known);
	assert_null(mqd->dumps->words_before);
	mqd_cache_free(kept);
	arena_clear(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_words_come_back_as_they_were_read),
		cmocka_unit_test(a_change_is_remembered_until_the_next),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
