/* What the parsers of mqds, rls and hqds share: lines of headings and of hexadecimal words. */
#ifndef NODE_KFD_HEXDUMP_PARSE_H
#define NODE_KFD_HEXDUMP_PARSE_H

#include <stdint.h>

#include "base/lines.h"
#include "qos/error.h"

#define DUMP_LINE_WORDS 8

struct dump;

struct dump_grammar {
	/* Gets a trimmed line that holds no words. Returns whether it knows it. */
	bool (*heading)(struct dump *dump, const char *line);
	/* Returns whether they belong where they stand. @count is at least 1. */
	bool (*words)(struct dump *dump, uint32_t offset, const uint32_t *words, size_t count);
	/* Text was lost here, so words that follow belong to nothing. @line may be empty. */
	void (*gap)(struct dump *dump, const char *line);
	void (*end)(struct dump *dump);
};

/* A parser embeds this. Feed it through `lines`, then call dump_end(). */
struct dump {
	struct lines lines;
	const struct dump_grammar *grammar;
	bool has_text, has_heading, is_stopped;
	char problem[200]; /* the first one; empty for a sound dump */
};

void dump_begin(struct dump *dump, const struct dump_grammar *grammar);
void dump_end(struct dump *dump);

PRINTF_LIKE(2) void dump_note(struct dump *dump, const char *format, ...);
/* Ignores the rest of the text, and says which limit it passed. */
void dump_stop(struct dump *dump, size_t limit, const char *things);

/*
 * Matches the start of @line, in any letter case. A space in @pattern stands for any blanks or
 * none, and each %d and %x stores a number in the next of @numbers. Returns what is left, or NULL.
 */
const char *dump_match(const char *line, const char *pattern, uint32_t *numbers);

/* The heading that rls and hqds have for each GPU. */
bool dump_match_node(const char *line, int *node, uint32_t *gpu_id);

#endif
