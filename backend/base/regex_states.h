/*
 * Counts the states that a regex's matcher can reach. glibc builds each state when a subject first
 * leads to it, at several KiB, and keeps it. A regex as short as ".*a.{30}" has 2^30 of them, so
 * strangers' command lines could use up our memory.
 *
 * The caller describes the regex from the inside out, as parts. A position is one place in the
 * regex that matches a character, and a state is a set of positions.
 */
#ifndef BASE_REGEX_STATES_H
#define BASE_REGEX_STATES_H

#include <stdbool.h>
#include <stdint.h>

#include "qos/limits.h"

/* ASCII has a symbol for each character, and all other characters share the upper half. */
#define REGEX_SYMBOLS 256

struct regex_positions {
	uint64_t bits[(LIMIT_REGEX_EXPANDED + 63) / 64];
};

/* A zeroed one has no positions. It holds at most LIMIT_REGEX_EXPANDED. */
struct regex_states {
	size_t count;
	struct regex_positions next[LIMIT_REGEX_EXPANDED]; /* what may follow each position */
	struct regex_positions matching[REGEX_SYMBOLS];
};

/* The positions at which a part of the regex can begin and end. */
struct regex_part {
	struct regex_positions first, last;
	bool can_be_empty;
};

/* Adds a position that matches the symbols that are set. */
struct regex_part regex_states_add(struct regex_states *states, const bool symbols[REGEX_SYMBOLS]);

/* Adds a copy of @part, which has @count positions from @start and is not yet joined to others. */
struct regex_part regex_states_copy(struct regex_states *states, const struct regex_part *part,
				    size_t start, size_t count);

/* These make @part into "part other", "part|other" and "part+". */
void regex_states_append(struct regex_states *states, struct regex_part *part,
			 const struct regex_part *other);
void regex_states_add_choice(struct regex_part *part, const struct regex_part *other);
void regex_states_loop(struct regex_states *states, const struct regex_part *part);

/* Returns whether the regex @whole has at most LIMIT_REGEX_STATES states. */
bool regex_states_fit_limit(const struct regex_states *states, const struct regex_part *whole);

#endif
