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

static struct packed_words pack(const uint32_t *words, size_t count)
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

/* NULL if nothing was packed. */
static uint32_t *unpack(struct packed_words packed, size_t count)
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

struct mqd_cache *mqd_cache_update(struct mqd_cache *kept, const struct decoded_mqd *fresh)
{
	if (!kept)
		kept = memory_alloc(1, sizeof(*kept));
	struct mqd_cache old = *kept;

	*kept = (struct mqd_cache){ *fresh, .words = pack(fresh->words, total_words(fresh)) };
	kept->descriptor.words = NULL;
	if (!old.words.data || old.descriptor.copies != fresh->copies ||
	    old.descriptor.word_count != fresh->word_count) {
		free(old.words.data);
		free(old.words_before.data);
	} else if (are_equal(old.words, kept->words)) {
		kept->words_before = old.words_before;
		kept->descriptor.changed_ns = old.descriptor.changed_ns;
		free(old.words.data);
	} else {
		kept->words_before = old.words;
		kept->descriptor.changed_ns = known_int(fresh->read_ns);
		free(old.words_before.data);
	}
	return kept;
}

void mqd_cache_free(struct mqd_cache *kept)
{
	if (!kept)
		return;
	free(kept->words.data);
	free(kept->words_before.data);
	free(kept);
}

struct mqd *mqd_cache_publish(struct arena *arena, const struct mqd_cache *kept, int64_t now_ns,
			      bool with_words)
{
	struct decoded_mqd descriptor = kept->descriptor;

	if (with_words) {
		descriptor.words = unpack(kept->words, total_words(&descriptor));
		descriptor.words_before = unpack(kept->words_before, total_words(&descriptor));
	}
	struct mqd *mqd = mqd_export(arena, &descriptor, now_ns, with_words);

	free(descriptor.words);
	free(descriptor.words_before);
	return mqd;
}
