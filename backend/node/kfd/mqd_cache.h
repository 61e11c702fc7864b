/* A queue's descriptor between reads, with its words as they are and as they were before. */
#ifndef NODE_KFD_MQD_CACHE_H
#define NODE_KFD_MQD_CACHE_H

#include "base/arena.h"
#include "node/kfd/mqd_decode.h"

/* Most words of an MQD are 0, and are left out. */
struct packed_words {
	uint32_t *data; /* for each 32 words: a mask of those that are not 0, then those */
	size_t length;
};

struct mqd_cache {
	struct decoded_mqd descriptor; /* without its words */
	struct packed_words words, words_before;
};

/* @kept may be NULL, and is then allocated. Returns it. */
struct mqd_cache *mqd_cache_update(struct mqd_cache *kept, const struct decoded_mqd *fresh);
void mqd_cache_free(struct mqd_cache *kept);

struct mqd *mqd_cache_publish(struct arena *arena, const struct mqd_cache *kept, int64_t now_ns,
			      bool with_words);

#endif
