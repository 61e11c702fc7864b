#include "base/regex_compile.h"

#include <stdlib.h>
#include <string.h>

#include "base/regex_characters.h"
#include "base/regex_states.h"
#include "qos/memory.h"

#define NO_MAXIMUM SIZE_MAX

struct regex_reader {
	const char *at;
	size_t depth;	 /* of the groups that are open */
	size_t expanded; /* the items so far, with each repeat written out as glibc does it */
	size_t anchors;	 /* the anchors among them, and the parts that are empty in two ways */
	bool word_anchors_take_room; /* see check_pattern() */
	bool has_word_anchor;
	struct regex_states states;
	struct error *error;
};

/* The reader's counts just before an item, from which the item's own follow. */
struct item_start {
	size_t expanded, anchors, positions;
};

static bool read_choices(struct regex_reader *reader, struct regex_part *part);

static bool count_items(struct regex_reader *reader, size_t items, size_t anchors)
{
	reader->expanded += items;
	reader->anchors += anchors;
	if (reader->expanded > LIMIT_REGEX_EXPANDED)
		return error_set(reader->error, STATUS_USAGE,
				 "with its repeats written out, the regex has more than %d items; "
				 "lower the counts, or write * in place of a count or a +",
				 LIMIT_REGEX_EXPANDED);
	/* glibc copies what follows an anchor once for each way of reaching it without a character.
	 */
	if (reader->anchors > LIMIT_REGEX_ANCHORS)
		return error_set(reader->error, STATUS_USAGE,
				 "with its repeats written out, the regex has more than %d anchors "
				 "(^, $, \\b) and doubly optional parts such as (a?|b?); share "
				 "them, as in ^(a|b)?$",
				 LIMIT_REGEX_ANCHORS);
	return true;
}

static size_t read_count(const char **at, size_t if_missing)
{
	size_t digits = strspn(*at, "0123456789"), count = digits ? 0 : if_missing;

	for (; digits; digits--, ++*at)
		count = MIN(count * 10 + (size_t)(**at - '0'), (size_t)LIMIT_REGEX_REPEAT + 1);
	return count;
}

/* Reads *, +, ? or a count in braces. */
static bool read_repeat(struct regex_reader *reader, size_t *least, size_t *most)
{
	char sign = *reader->at++;

	*least = sign == '+';
	*most = sign == '?' ? 1 : NO_MAXIMUM;
	if (sign != '{')
		return true;
	*least = *most = read_count(&reader->at, 0);
	if (*reader->at == ',') {
		reader->at++;
		*most = read_count(&reader->at, NO_MAXIMUM);
	}
	/* This cannot be left to glibc, which reads {1\0\0\0} as {1000}. */
	if (*reader->at != '}')
		return error_set(reader->error, STATUS_USAGE,
				 "a { does not begin a count; write it like {2,5}, or \\{ for a "
				 "real brace");
	reader->at++;
	if (*least > LIMIT_REGEX_REPEAT || (*most > LIMIT_REGEX_REPEAT && *most != NO_MAXIMUM))
		return error_set(reader->error, STATUS_USAGE,
				 "a count in braces is over %d; lower it, or write * or +",
				 LIMIT_REGEX_REPEAT);
	return true;
}

/* Writes out the repeat that follows @part, as glibc does: x{2,} is xxx* and x{1,3} is xx?x?. */
static bool expand_repeat(struct regex_reader *reader, struct regex_part *part,
			  struct item_start start)
{
	struct regex_states *states = &reader->states;
	size_t least, most, positions = states->count - start.positions;

	if (!read_repeat(reader, &least, &most))
		return false;
	/* A loop that reads nothing takes regcomp() exponential time, and can hang regexec(). */
	if (part->can_be_empty && most > 1)
		return error_set(reader->error, STATUS_USAGE,
				 "the regex repeats a part that can match nothing, as (a*)* does; "
				 "make that part match at least one character");
	size_t copies = most == NO_MAXIMUM ? least + 1 : MAX(most, (size_t)1);
	struct regex_part whole = { .can_be_empty = true };

	if (!count_items(reader, (copies - 1) * (reader->expanded - start.expanded),
			 (copies - 1) * (reader->anchors - start.anchors) +
				 (part->can_be_empty && !least)))
		return false;
	for (size_t i = 0; i < copies; i++) {
		/* The original comes last, since it cannot be copied once it has been joined. */
		struct regex_part copy =
			i + 1 < copies ? regex_states_copy(states, part, start.positions, positions)
				       : *part;

		if (most == NO_MAXIMUM && i == least)
			regex_states_loop(states, &copy);
		copy.can_be_empty |= i >= least;
		regex_states_append(states, &whole, &copy);
	}
	*part = whole;
	return true;
}

static bool read_group(struct regex_reader *reader, struct regex_part *part)
{
	reader->at++;
	if (++reader->depth > LIMIT_REGEX_DEPTH)
		return error_set(reader->error, STATUS_USAGE,
				 "groups are nested more than %d deep; remove some parentheses",
				 LIMIT_REGEX_DEPTH);
	if (!read_choices(reader, part))
		return false;
	reader->depth--;
	reader->at += *reader->at == ')';
	return true;
}

static size_t measure_anchor(const char *at)
{
	if (at[0] == '\\')
		return at[1] && strchr("bB<>`'", at[1]) ? 2 : 0;
	return at[0] == '^' || at[0] == '$';
}

static void add_word_anchor(struct regex_reader *reader, struct regex_part *part)
{
	bool blank[REGEX_SYMBOLS] = { [' '] = true };

	reader->has_word_anchor = true;
	if (reader->word_anchors_take_room)
		*part = regex_states_add(&reader->states, blank);
}

static bool read_item(struct regex_reader *reader, struct regex_part *part)
{
	size_t anchor_length = measure_anchor(reader->at);
	bool symbols[REGEX_SYMBOLS];

	*part = (struct regex_part){ .can_be_empty = true };
	if (!count_items(reader, 1, anchor_length != 0))
		return false;
	reader->at += anchor_length;
	if (anchor_length == 2)
		add_word_anchor(reader, part);
	if (anchor_length)
		return true;
	if (*reader->at == '(')
		return read_group(reader, part);
	if (!regex_characters_read(&reader->at, symbols, reader->error))
		return false;
	*part = regex_states_add(&reader->states, symbols);
	return true;
}

/* Outside any group, a ) is an ordinary character. */
static bool read_sequence(struct regex_reader *reader, struct regex_part *part)
{
	*part = (struct regex_part){ .can_be_empty = true };
	while (*reader->at && *reader->at != '|' && !(*reader->at == ')' && reader->depth)) {
		struct item_start start = { reader->expanded, reader->anchors,
					    reader->states.count };
		struct regex_part item;

		if (!read_item(reader, &item))
			return false;
		while (*reader->at && strchr("*+?{", *reader->at))
			if (!expand_repeat(reader, &item, start))
				return false;
		regex_states_append(&reader->states, part, &item);
	}
	return true;
}

static bool read_choices(struct regex_reader *reader, struct regex_part *part)
{
	if (!read_sequence(reader, part))
		return false;
	while (*reader->at == '|') {
		struct regex_part choice;

		reader->at++;
		if (!read_sequence(reader, &choice) ||
		    !count_items(reader, 1, part->can_be_empty && choice.can_be_empty))
			return false;
		regex_states_add_choice(part, &choice);
	}
	return true;
}

static bool read_pattern(struct regex_reader *reader)
{
	struct regex_part whole;

	return read_choices(reader, &whole) &&
	       (regex_states_fit_limit(&reader->states, &whole) ||
		error_set(reader->error, STATUS_USAGE,
			  "matching the regex takes more than %d states, as .*a.{20} does; write * "
			  "or + in place of a count, or a set such as [0-9] in place of a dot",
			  LIMIT_REGEX_STATES));
}

/*
 * A word anchor matches no character, but it tells subjects apart as one does: .*\b.{20} has as
 * many states as ".* .{20}". So a pattern that has one is read again, with a blank in its place.
 */
static bool check_pattern(const char *pattern, struct error *error)
{
	if (strlen(pattern) > LIMIT_REGEX_BYTES)
		return error_set(error, STATUS_USAGE,
				 "the regex is longer than %d bytes; shorten it, or give several",
				 LIMIT_REGEX_BYTES);
	struct regex_reader *reader = memory_alloc(1, sizeof(*reader));

	reader->at = pattern;
	reader->error = error;
	bool is_allowed = read_pattern(reader);

	if (is_allowed && reader->has_word_anchor) {
		memset(reader, 0, sizeof(*reader));
		reader->at = pattern;
		reader->error = error;
		reader->word_anchors_take_room = true;
		is_allowed = read_pattern(reader);
	}
	free(reader);
	return is_allowed;
}

bool regex_compile(regex_t *regex, const char *pattern, int flags, struct error *error)
{
	char cause[128];

	if (!check_pattern(pattern, error))
		return false;
	int code = regcomp(regex, pattern, REG_EXTENDED | flags);

	if (!code)
		return true;
	regerror(code, regex, cause, sizeof(cause));
	return error_set(error, STATUS_USAGE, "%s; give a POSIX extended regex, as grep -E takes",
			 cause);
}
