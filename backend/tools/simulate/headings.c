#include "tools/simulate/headings.h"

#include <ctype.h>
#include <string.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define COUNT_PREFIXES WORDS("", "n", "num", "numberof", "request", "usage")
#define COUNT_SUFFIXES                                                                             \
	WORDS("tokens", "token", "toks", "tokencount", "tokenscount", "length", "len")
#define TIME_SUFFIXES WORDS("", "time", "timestamp", "at", "offset")

/* A heading fits a form if it is one word of each list, in this order. A time may add a unit. */
struct heading_form {
	const char *const *prefixes, *const *stems, *const *suffixes;
};

#define MOST_FORMS 4

static const struct {
	const char *description, *advised_name;
	struct heading_form forms[MOST_FORMS]; /* an earlier form beats a later one */
} columns[COLUMNS] = {
	{ "arrival",
	  "arrival_s (or arrival_ms, arrival_us, arrival_ns)",
	  { { WORDS(""), WORDS("arrival"), WORDS("") },
	    { WORDS("", "request"), WORDS("arrival", "arrived", "arrive"), TIME_SUFFIXES },
	    { WORDS(""), WORDS("timestamp"), WORDS("") },
	    { WORDS("", "unix"), WORDS("time", "timestamp", "date", "start", "started"),
	      TIME_SUFFIXES } } },
	{ "input tokens",
	  "input_tokens",
	  { { WORDS(""), WORDS("input"), WORDS("tokens") },
	    { WORDS(""), WORDS("context"), WORDS("tokens") },
	    { COUNT_PREFIXES, WORDS("input", "context", "prompt", "prefill", "request"),
	      COUNT_SUFFIXES },
	    { WORDS(""), WORDS("input", "context", "prompt", "prefill"), WORDS("") } } },
	{ "output tokens",
	  "output_tokens",
	  { { WORDS(""), WORDS("output"), WORDS("tokens") },
	    { WORDS(""), WORDS("generated"), WORDS("tokens") },
	    { COUNT_PREFIXES, WORDS("output", "generated", "completion", "decode", "response"),
	      COUNT_SUFFIXES },
	    { WORDS(""), WORDS("output", "generated", "completion", "decode"), WORDS("") } } },
};

/* This is the best heading for a column, and another that is as good. */
struct candidate {
	size_t form; /* MOST_FORMS if there is no heading */
	size_t place;
	const char *rival;
	int64_t unit_ns;
};

const char *headings_column_name(enum trace_column column)
{
	return columns[column].description;
}

/* Copies @heading in lower case, without blanks and punctuation. */
static void simplify_heading(const char *heading, char name[HEADING_SIZE])
{
	size_t length = 0;

	if (strnlen(heading, HEADING_SIZE) == HEADING_SIZE)
		heading = "";
	for (; *heading; heading++) {
		if (text_after(heading, NO_BREAK_SPACE))
			heading++;
		else if ((*heading & 0x80) || isalnum((unsigned char)*heading))
			name[length++] = (char)tolower((unsigned char)*heading);
	}
	name[length] = '\0';
}

/* Returns whether @rest may end the heading of a time, and stores its unit, or else 0. */
static bool read_time_ending(const char *rest, int64_t *unit_ns)
{
	for (const char *const *word = WORDS("", "in", "utc", "iso", "unix", "epoch"); *word;
	     word++) {
		const char *unit = text_after(rest, *word);

		*unit_ns = unit ? units_time_scale(unit) : 0;
		if (unit && (*unit_ns || !*unit))
			return true;
	}
	return false;
}

static bool fits_suffix(const char *text, const struct heading_form *form, int64_t *unit_ns)
{
	for (const char *const *suffix = form->suffixes; *suffix; suffix++) {
		const char *rest = text_after(text, *suffix);

		if (rest && (unit_ns ? read_time_ending(rest, unit_ns) : !*rest))
			return true;
	}
	return false;
}

/* @unit_ns is NULL for a column that has no unit. */
static bool fits_form(const char *name, const struct heading_form *form, int64_t *unit_ns)
{
	for (const char *const *prefix = form->prefixes; *prefix; prefix++) {
		const char *middle = text_after(name, *prefix);

		for (const char *const *stem = form->stems; middle && *stem; stem++) {
			const char *rest = text_after(middle, *stem);

			if (rest && fits_suffix(rest, form, unit_ns))
				return true;
		}
	}
	return false;
}

static struct candidate find_candidate(const struct csv_cells *headings, enum trace_column column)
{
	struct candidate best = { .form = MOST_FORMS };

	for (size_t place = 0; place < headings->count; place++) {
		struct candidate next = { .place = place };
		char name[HEADING_SIZE];

		simplify_heading(headings->items[place], name);
		while (next.form < MOST_FORMS &&
		       !fits_form(name, &columns[column].forms[next.form],
				  column == COLUMN_TIME ? &next.unit_ns : NULL))
			next.form++;
		if (next.form < best.form)
			best = next;
		else if (next.form == best.form && next.form < MOST_FORMS)
			best.rival = headings->items[place];
	}
	return best;
}

static bool has_heading(const struct csv_cells *headings, const char *wanted)
{
	for (size_t place = 0; place < headings->count; place++)
		if (text_equal(headings->items[place], wanted))
			return true;
	return false;
}

/*
 * Two public formats have hash_ids and a timestamp without a unit. Mooncake's counts milliseconds.
 * Bailian's counts seconds, and only it has parent_chat_id. Any other JSON could be either, and so
 * could a CSV file that was made from Mooncake's.
 */
static void settle_time_unit(const struct csv_cells *headings, bool is_json,
			     struct trace_layout *layout)
{
	bool is_timestamp = text_equal(headings->items[layout->places[COLUMN_TIME]], "timestamp");
	bool is_mooncake = is_timestamp && has_heading(headings, "hash_ids");

	if (is_timestamp && has_heading(headings, "parent_chat_id"))
		layout->time_unit_ns = NS_PER_S;
	else if (is_mooncake && is_json)
		layout->time_unit_ns = NS_PER_MS;
	layout->needs_time_unit = !layout->time_unit_ns && (is_json || is_mooncake);
}

static void refuse_missing(const struct csv_cells *headings, bool is_json, enum trace_column column,
			   struct error *error)
{
	char list[100] = "";

	for (size_t place = 0, used = 0; place < headings->count; place++, used = strlen(list))
		text_format(list + used, sizeof(list) - used, "%s%s", place ? ", " : "",
			    headings->items[place]);
	error_set(error, STATUS_FAILED, "no %s names the %s among '%s'; name the right %s %s",
		  is_json ? "key" : "header", columns[column].description, list,
		  is_json ? "key" : "column", columns[column].advised_name);
}

enum headings_result headings_find_layout(const struct csv_cells *headings, bool is_json,
					  struct trace_layout *layout, struct error *error)
{
	struct candidate best[COLUMNS];
	size_t missing = 0;

	for (enum trace_column column = 0; column < COLUMNS; column++) {
		best[column] = find_candidate(headings, column);
		if (best[column].form == MOST_FORMS && !missing++)
			refuse_missing(headings, is_json, column, error);
	}
	if (missing)
		return missing == COLUMNS ? HEADINGS_NONE : HEADINGS_SOME;
	for (enum trace_column column = 0; column < COLUMNS; column++) {
		if (!best[column].rival)
			continue;
		error_set(error, STATUS_FAILED,
			  "both '%s' and '%s' may be the %s; put other_ before the name of the "
			  "wrong one",
			  headings->items[best[column].place], best[column].rival,
			  columns[column].description);
		return HEADINGS_DOUBTFUL;
	}
	*layout = (struct trace_layout){
		.places = { best[0].place, best[1].place, best[2].place },
		.time_unit_ns = best[COLUMN_TIME].unit_ns,
	};
	settle_time_unit(headings, is_json, layout);
	return HEADINGS_FOUND;
}
