/*
 * Keeps a queue's decoded MQD between two reads of mqds, with its raw words as they are and as they
 * were before they last changed. The console's MQD view shows those words.
 */
#ifndef NODE_KFD_MQD_CACHE_H
#define NODE_KFD_MQD_CACHE_H

#include "base/arena.h"
#include "node/kfd/mqd_decode.h"

/*
 * Most words of an MQD are 0, and are left out. A compute queue has 2 KiB for each XCC, kept twice,
 * so this serves the resident memory figure of the benchmark test_cpu_memory_and_cycles.
 */
struct packed_words {
	/* Each 32 words become a mask of those that are not 0, followed by those. */
	uint32_t *data;
	size_t length;
};

struct mqd_cache {
	/* Its word pointers are NULL: the words are in the two packed arrays. */
	struct decoded_mqd descriptor;
	struct packed_words words, words_before;
};

/* Stores @fresh in @cache and returns @cache, which is allocated if it is NULL. */
struct mqd_cache *mqd_cache_update(struct mqd_cache *cache, const struct decoded_mqd *fresh);
void mqd_cache_free(struct mqd_cache *cache);

/* Returns the MQD as a snapshot holds it, allocated in @arena. */
struct mqd *mqd_cache_publish(struct arena *arena, const struct mqd_cache *cache, int64_t now_ns,
			      bool with_words);

#endif
