/*
 * Values that may be unknown, as most in a snapshot can be, and the words for enum values. Zeroed
 * memory is unknown, so a value that nobody has read cannot pass for 0.
 */
#ifndef QOS_OPTIONAL_H
#define QOS_OPTIONAL_H

#include <stdbool.h>
#include <stdint.h>

struct opt_int {
	bool known;
	int64_t value;
};

struct opt_real {
	bool known;
	double value;
};

struct opt_bool {
	bool known;
	bool value;
};

/* A size in three dimensions. JSON has it as an array. */
struct opt_xyz {
	bool known;
	int64_t value[3];
};

static inline struct opt_int known_int(int64_t value)
{
	return (struct opt_int){ true, value };
}

static inline struct opt_real known_real(double value)
{
	return (struct opt_real){ true, value };
}

static inline struct opt_bool known_bool(bool value)
{
	return (struct opt_bool){ true, value };
}

/* Adds @more to *@sum. The sum becomes unknown if either is, or if it would overflow. */
static inline void opt_int_add(struct opt_int *sum, struct opt_int more)
{
	sum->known &= more.known && !__builtin_add_overflow(sum->value, more.value, &sum->value);
}

/* The words for an enum's values, as JSON and the screen spell them. */
struct enum_names {
	const char *const *words;
	unsigned count;
};

/* Returns the word for @value, or NULL if it has none, which stands for unknown. */
static inline const char *enum_word(const struct enum_names *names, unsigned value)
{
	return value < names->count ? names->words[value] : (const char *)0;
}

#endif
