/*
 * The line parser that KFD's debugfs files mqds, rls and hqds share. Each consists of headings and
 * of lines such as "00000020: c0310800 00000000 ...": an offset and up to eight hexadecimal words.
 * This splits the lines, and hands them to a grammar for the file. The text may be a damaged copy,
 * so it keeps what it can and records the first problem.
 */
#ifndef NODE_KFD_HEXDUMP_PARSE_H
#define NODE_KFD_HEXDUMP_PARSE_H

#include <stdint.h>

#include "base/lines.h"
#include "qos/error.h"

#define HEXDUMP_LINE_WORDS 8

struct hexdump;

/* The callbacks through which the parser of one file gets its lines. */
struct hexdump_grammar {
	/* Gets a trimmed line that holds no words, and returns whether it knows that heading. */
	bool (*on_heading)(struct hexdump *dump, const char *line);
	/* Gets at least one word, and returns whether words at @offset belong at this point. */
	bool (*on_words)(struct hexdump *dump, uint32_t offset, const uint32_t *words,
			 size_t count);
	/* Learns that text was lost, so the next words belong to nothing. @line may be empty. */
	void (*on_gap)(struct hexdump *dump, const char *line);
	/* Finishes whatever was in progress when the text ends. */
	void (*on_end)(struct hexdump *dump);
};

/* A parser embeds this. Feed it through `lines`, then call hexdump_end(). */
struct hexdump {
	struct lines lines;
	const struct hexdump_grammar *grammar;
	/* Whether any text, and any known heading, was seen; and whether a limit was passed. */
	bool has_text, has_heading, is_stopped;
	/* This describes the first problem, and is empty for a sound dump. */
	char problem[200];
};

/* Starts a parse. @dump must not move until hexdump_end() has parsed the last line. */
void hexdump_begin(struct hexdump *dump, const struct hexdump_grammar *grammar);
void hexdump_end(struct hexdump *dump);

/* Records a problem, unless an earlier one is recorded. */
PRINTF_LIKE(2) void hexdump_set_problem(struct hexdump *dump, const char *format, ...);
/* Ignores the rest of the text, and records that it has more than @limit of @things. */
void hexdump_stop(struct hexdump *dump, size_t limit, const char *things);

/*
 * Matches the start of @line, in any letter case. A space in @pattern stands for any blanks or
 * none, and each %d and %x stores a number in the next of @numbers. Returns what is left, or NULL.
 */
const char *hexdump_match(const char *line, const char *pattern, uint32_t *numbers);

/* Matches the heading with which rls and hqds begin each GPU. */
bool hexdump_match_node(const char *line, int *node, uint32_t *gpu_id);

#endif
