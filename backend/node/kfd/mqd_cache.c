#include "node/kfd/mqd_cache.h"

#include <stdlib.h>
#include <string.h>

#include "node/kfd/mqd_export.h"
#include "qos/memory.h"

#define MASK_BITS 32

static size_t total_words(const struct decoded_mqd *descriptor)
{
	return descriptor->copies * descriptor->word_count;
}

static struct packed_words pack_words(const uint32_t *words, size_t count)
{
	size_t length = howmany(count, MASK_BITS), mask_at = 0;

	for_each(word, words, count)
		length += *word != 0;
	struct packed_words packed = { memory_alloc(length, sizeof(uint32_t)), 0 };

	for (size_t i = 0; i < count; i++) {
		if (i % MASK_BITS == 0)
			mask_at = packed.length++;
		if (words[i]) {
			packed.data[mask_at] |= UINT32_C(1) << i % MASK_BITS;
			packed.data[packed.length++] = words[i];
		}
	}
	return packed;
}

/* Returns @count words on the heap, or NULL if nothing was packed. */
static uint32_t *unpack_words(struct packed_words packed, size_t count)
{
	uint32_t *words = packed.data ? memory_alloc(count, sizeof(*words)) : NULL, mask = 0;

	for (size_t i = 0; words && i < count; i++) {
		if (i % MASK_BITS == 0)
			mask = *packed.data++;
		if (mask >> i % MASK_BITS & 1)
			words[i] = *packed.data++;
	}
	return words;
}

static bool are_equal(struct packed_words one, struct packed_words other)
{
	return one.length == other.length &&
	       memcmp(one.data, other.data, one.length * sizeof(uint32_t)) == 0;
}

struct mqd_cache *mqd_cache_update(struct mqd_cache *cache, const struct decoded_mqd *fresh)
{
	if (!cache)
		cache = memory_alloc(1, sizeof(*cache));
	struct mqd_cache old = *cache;

	*cache =
		(struct mqd_cache){ *fresh, .words = pack_words(fresh->words, total_words(fresh)) };
	cache->descriptor.words = NULL;
	if (!old.words.data || old.descriptor.copies != fresh->copies ||
	    old.descriptor.word_count != fresh->word_count) {
		free(old.words.data);
		free(old.words_before.data);
	} else if (are_equal(old.words, cache->words)) {
		cache->words_before = old.words_before;
		cache->descriptor.changed_ns = old.descriptor.changed_ns;
		free(old.words.data);
	} else {
		cache->words_before = old.words;
		cache->descriptor.changed_ns = known_int(fresh->read_ns);
		free(old.words_before.data);
	}
	return cache;
}

void mqd_cache_free(struct mqd_cache *cache)
{
	if (!cache)
		return;
	free(cache->words.data);
	free(cache->words_before.data);
	free(cache);
}

struct mqd *mqd_cache_publish(struct arena *arena, const struct mqd_cache *cache, int64_t now_ns,
			      bool with_words)
{
	struct decoded_mqd descriptor = cache->descriptor;

	if (with_words) {
		descriptor.words = unpack_words(cache->words, total_words(&descriptor));
		descriptor.words_before =
			unpack_words(cache->words_before, total_words(&descriptor));
	}
	struct mqd *mqd = mqd_export(arena, &descriptor, now_ns, with_words);

	free(descriptor.words);
	free(descriptor.words_before);
	return mqd;
}
