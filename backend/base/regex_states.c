#include "base/regex_states.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"

#define WORDS (sizeof(struct regex_positions) / sizeof(uint64_t))
#define SLOTS (4 * (size_t)LIMIT_REGEX_STATES)

/* The states found so far. Each slot of the hash table is 0, or an index in `items` plus 1. */
struct found_states {
	size_t count;
	struct regex_positions items[LIMIT_REGEX_STATES];
	uint16_t slots[SLOTS];
};

static bool has_position(const struct regex_positions *set, size_t position)
{
	return set->bits[position / 64] >> position % 64 & 1;
}

static void add_position(struct regex_positions *set, size_t position)
{
	set->bits[position / 64] |= 1ULL << position % 64;
}

static void add_positions(struct regex_positions *set, const struct regex_positions *more)
{
	for (size_t word = 0; word < WORDS; word++)
		set->bits[word] |= more->bits[word];
}

struct regex_part regex_states_add(struct regex_states *states, const bool symbols[REGEX_SYMBOLS])
{
	struct regex_part part = { 0 };

	for (size_t symbol = 0; symbol < REGEX_SYMBOLS; symbol++)
		if (symbols[symbol])
			add_position(&states->matching[symbol], states->count);
	add_position(&part.first, states->count++);
	part.last = part.first;
	return part;
}

static void copy_positions(struct regex_positions *to, const struct regex_positions *from,
			   size_t start, size_t count, size_t new_start)
{
	for (size_t i = 0; i < count; i++)
		if (has_position(from, start + i))
			add_position(to, new_start + i);
}

struct regex_part regex_states_copy(struct regex_states *states, const struct regex_part *part,
				    size_t start, size_t count)
{
	struct regex_part copy = { .can_be_empty = part->can_be_empty };
	size_t new_start = states->count;

	copy_positions(&copy.first, &part->first, start, count, new_start);
	copy_positions(&copy.last, &part->last, start, count, new_start);
	for_each(set, states->matching, REGEX_SYMBOLS)
		copy_positions(set, set, start, count, new_start);
	for (size_t i = 0; i < count; i++)
		copy_positions(&states->next[new_start + i], &states->next[start + i], start, count,
			       new_start);
	states->count += count;
	return copy;
}

static void link_positions(struct regex_states *states, const struct regex_positions *from,
			   const struct regex_positions *to)
{
	for (size_t position = 0; position < states->count; position++)
		if (has_position(from, position))
			add_positions(&states->next[position], to);
}

void regex_states_append(struct regex_states *states, struct regex_part *part,
			 const struct regex_part *other)
{
	link_positions(states, &part->last, &other->first);
	if (part->can_be_empty)
		add_positions(&part->first, &other->first);
	if (other->can_be_empty)
		add_positions(&part->last, &other->last);
	else
		part->last = other->last;
	part->can_be_empty &= other->can_be_empty;
}

void regex_states_add_choice(struct regex_part *part, const struct regex_part *other)
{
	add_positions(&part->first, &other->first);
	add_positions(&part->last, &other->last);
	part->can_be_empty |= other->can_be_empty;
}

void regex_states_loop(struct regex_states *states, const struct regex_part *part)
{
	link_positions(states, &part->last, &part->first);
}

/* Adds @state unless it is known. Returns false if there is no room for it. */
static bool remember_state(struct found_states *found, const struct regex_positions *state)
{
	uint64_t hash = 0;

	for (size_t word = 0; word < WORDS; word++)
		hash = (hash ^ hash >> 32 ^ state->bits[word]) * 0x9e3779b97f4a7c15ULL;
	size_t slot = (hash >> 48) % SLOTS;

	for (; found->slots[slot]; slot = (slot + 1) % SLOTS)
		if (memcmp(&found->items[found->slots[slot] - 1], state, sizeof(*state)) == 0)
			return true;
	if (found->count == LIMIT_REGEX_STATES)
		return false;
	found->items[found->count++] = *state;
	found->slots[slot] = (uint16_t)found->count;
	return true;
}

/* Remembers the state that each symbol leads to, when the positions in @allowed may come next. */
static bool remember_successors(struct found_states *found, const struct regex_states *states,
				const struct regex_positions *allowed)
{
	for (size_t symbol = 0; symbol < REGEX_SYMBOLS; symbol++) {
		const struct regex_positions *matching = &states->matching[symbol];
		struct regex_positions state;

		if (symbol && memcmp(matching, matching - 1, sizeof(*matching)) == 0)
			continue;
		for (size_t word = 0; word < WORDS; word++)
			state.bits[word] = allowed->bits[word] & matching->bits[word];
		if (!remember_state(found, &state))
			return false;
	}
	return true;
}

bool regex_states_fit_limit(const struct regex_states *states, const struct regex_part *whole)
{
	struct found_states *found = memory_alloc(1, sizeof(*found));
	bool fits = remember_successors(found, states, &whole->first);

	for (size_t i = 0; fits && i < found->count; i++) {
		struct regex_positions allowed = { 0 };

		for (size_t position = 0; position < states->count; position++)
			if (has_position(&found->items[i], position))
				add_positions(&allowed, &states->next[position]);
		fits = remember_successors(found, states, &allowed);
	}
	free(found);
	return fits;
}
