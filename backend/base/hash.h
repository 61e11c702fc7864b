/*
 * The FNV-1a hash, for telling data apart where a forged collision does no harm. Begin with the
 * START value, and add each byte in turn. The 32-bit form is part of the holder's messages and of
 * the shared role files, which other releases read, so its results must not change.
 */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdint.h>

#define HASH32_START UINT32_C(0x811c9dc5)
#define HASH64_START UINT64_C(0xcbf29ce484222325)

static inline uint32_t hash32_add(uint32_t hash, unsigned char byte)
{
	return (hash ^ byte) * UINT32_C(0x01000193);
}

/* @value is a byte, or a whole number that is mixed in as one step. */
static inline uint64_t hash64_add(uint64_t hash, uint64_t value)
{
	return (hash ^ value) * UINT64_C(0x100000001b3);
}

#endif
