/* What the parsers of mqds, rls and hqds share: lines of headings and of hexadecimal words. */
#ifndef NODE_KFD_HEXDUMP_PARSE_H
#define NODE_KFD_HEXDUMP_PARSE_H

#include <stdint.h>

#include "base/lines.h"
#include "qos/error.h"

#define HEXDUMP_LINE_WORDS 8

struct hexdump;

struct hexdump_grammar {
	/* Gets a trimmed line that holds no words. Returns whether it knows it. */
	bool (*heading)(struct hexdump *dump, const char *line);
	/* Returns whether they belong where they stand. @count is at least 1. */
	bool (*words)(struct hexdump *dump, uint32_t offset, const uint32_t *words, size_t count);
	/* Text was lost here, so words that follow belong to nothing. @line may be empty. */
	void (*gap)(struct hexdump *dump, const char *line);
	void (*end)(struct hexdump *dump);
};

/* A parser embeds this. Feed it through `lines`, then call hexdump_end(). */
struct hexdump {
	struct lines lines;
	const struct hexdump_grammar *grammar;
	bool has_text, has_heading, is_stopped;
	char problem[200]; /* the first one; empty for a sound dump */
};

void hexdump_begin(struct hexdump *dump, const struct hexdump_grammar *grammar);
void hexdump_end(struct hexdump *dump);

PRINTF_LIKE(2) void hexdump_set_problem(struct hexdump *dump, const char *format, ...);
/* Ignores the rest of the text, and says which limit it passed. */
void hexdump_stop(struct hexdump *dump, size_t limit, const char *things);

/*
 * Matches the start of @line, in any letter case. A space in @pattern stands for any blanks or
 * none, and each %d and %x stores a number in the next of @numbers. Returns what is left, or NULL.
 */
const char *hexdump_match(const char *line, const char *pattern, uint32_t *numbers);

/* The heading that rls and hqds have for each GPU. */
bool hexdump_match_node(const char *line, int *node, uint32_t *gpu_id);

#endif
