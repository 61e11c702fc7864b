/* A set of GPUs, by their place in a snapshot's list. A zeroed one is empty. */
#ifndef QOS_GPU_SET_H
#define QOS_GPU_SET_H

#include <stdbool.h>
#include <stdint.h>

#include "qos/limits.h"

#define GPU_SET_WORDS (LIMIT_GPUS / 64)

struct gpu_set {
	uint64_t words[GPU_SET_WORDS];
};

/* An index of LIMIT_GPUS or more is ignored. */
static inline void gpu_set_add(struct gpu_set *set, size_t index)
{
	if (index < LIMIT_GPUS)
		set->words[index / 64] |= UINT64_C(1) << index % 64;
}

static inline bool gpu_set_has(const struct gpu_set *set, size_t index)
{
	return index < LIMIT_GPUS && (set->words[index / 64] >> index % 64 & 1);
}

static inline void gpu_set_add_all(struct gpu_set *set, struct gpu_set more)
{
	for (size_t i = 0; i < GPU_SET_WORDS; i++)
		set->words[i] |= more.words[i];
}

static inline bool gpu_set_overlaps(const struct gpu_set *one, const struct gpu_set *other)
{
	for (size_t i = 0; i < GPU_SET_WORDS; i++)
		if (one->words[i] & other->words[i])
			return true;
	return false;
}

static inline bool gpu_set_is_empty(const struct gpu_set *set)
{
	return !gpu_set_overlaps(set, set);
}

#endif
