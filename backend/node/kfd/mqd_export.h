/*
 * Converts a decoded MQD into the form that a snapshot holds, in which the raw words are
 * hexadecimal text. mqd_export.c also has the reverse, which the console's MQD view uses:
 * mqd_copy_parse() and mqd_copy_word_name() of qos/queue.h.
 */
#ifndef NODE_KFD_MQD_EXPORT_H
#define NODE_KFD_MQD_EXPORT_H

#include "base/arena.h"
#include "node/kfd/mqd_decode.h"

/* Allocates the result in @arena. The raw words are left out unless @with_words is set. */
struct mqd *mqd_export(struct arena *arena, const struct decoded_mqd *descriptor, int64_t now_ns,
		       bool with_words);

#endif
