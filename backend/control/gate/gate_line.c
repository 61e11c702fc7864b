#include "control/gate/gate_line.h"

#define MAX_WORDS 3

struct line_word {
	const char *start;
	size_t length;
};

static const char *const verbs[] = {
	[REQUEST_BEGIN] = "begin", [REQUEST_FIRST] = "first", [REQUEST_TOKEN] = "token",
	[REQUEST_END] = "end",	   [REQUEST_WHOLE] = "whole", [REQUEST_DISCARD] = "discard",
};

/* Compares @word with the lower-case @text in either letter case, whatever the locale. */
static bool is_word(struct line_word word, const char *text)
{
	for (size_t i = 0; i < word.length; i++)
		if ((word.start[i] | ('a' - 'A')) != text[i])
			return false;
	return !text[word.length];
}

/* Returns the number of words, or -1 for too many or for a byte that is not printable ASCII. */
static int split_words(const char *bytes, size_t length, struct line_word words[MAX_WORDS])
{
	bool in_word = false;
	int count = 0;

	for (const char *at = bytes; at < bytes + length; at++) {
		if (*at == ' ' || *at == '\t') {
			in_word = false;
			continue;
		}
		if (*at < '!' || *at > '~' || (!in_word && count == MAX_WORDS))
			return -1;
		if (!in_word)
			words[count++] = (struct line_word){ at, 0 };
		words[count - 1].length++;
		in_word = true;
	}
	return count;
}

enum gate_line_kind gate_line_parse(const char *bytes, size_t length, struct gate_line *line)
{
	struct line_word words[MAX_WORDS];
	int count = split_words(bytes, length, words);
	enum request_step step = REQUEST_BEGIN;

	if (count < 2)
		return count ? GATE_LINE_MALFORMED : GATE_LINE_BLANK;
	while (step <= REQUEST_DISCARD && !is_word(words[0], verbs[step]))
		step++;
	bool waits = count == MAX_WORDS;

	if (step > REQUEST_DISCARD ||
	    (waits && (step != REQUEST_BEGIN || !is_word(words[2], "wait"))))
		return GATE_LINE_MALFORMED;
	*line = (struct gate_line){ step, words[1].start, words[1].length, waits };
	return GATE_LINE_STEP;
}
