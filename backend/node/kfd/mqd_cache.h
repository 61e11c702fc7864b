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

struct kept_mqd {
	struct descriptor descriptor; /* without its words */
	struct packed_words words, words_before;
};

/* @kept may be NULL, and is then allocated. Returns it. */
struct kept_mqd *kept_mqd_update(struct kept_mqd *kept, const struct descriptor *fresh);
void kept_mqd_free(struct kept_mqd *kept);

struct mqd *kept_mqd_publish(struct arena *arena, const struct kept_mqd *kept, int64_t now_ns,
			     bool with_words);

#endif
