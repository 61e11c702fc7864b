/*
 * Collects the named values of one line of a log, and decides what they amount to. line_text.c and
 * line_json.c find the values, and line_formats.c asks for the verdict.
 */
#ifndef LATENCY_LOGS_LINE_FIELDS_H
#define LATENCY_LOGS_LINE_FIELDS_H

#include "latency/logs/line_formats.h"

struct line_fields {
	struct log_line_values *values;
	struct error *error;
	struct field_name names[METRIC_COUNT]; /* of the values that were kept */
	bool is_invalid[METRIC_COUNT];
	uint64_t subject;   /* a hash of the words that say what the line is about */
	bool is_summary;    /* a word says that it holds statistics or settings */
	bool has_statistic; /* it has a key such as mean_ttft_ms */
};

/*
 * Keeps a value unless a name of higher rank has given that metric. Two different values of equal
 * rank make the line invalid. If the value could not be parsed, @error says why; else it is NULL.
 */
void line_fields_add(struct line_fields *fields, struct field_name name, double ms,
		     const struct error *error);

/* Takes note of a key. Returns whether its value says what the line is about, as "event" does. */
bool line_fields_note_key(struct line_fields *fields, const char *key, size_t length);

/* Takes note of a word that says what the line is about. */
void line_fields_note_word(struct line_fields *fields, const char *word, size_t length);

/* Returns whether any value was added. */
bool line_fields_have_value(const struct line_fields *fields);

/* Completes the values, or says in the error why the line gives none. */
enum log_line_kind line_fields_finish(struct line_fields *fields);

#endif
