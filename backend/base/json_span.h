/*
 * Reads JSON where it lies, without allocating. json-c builds a tree that can take 300 times the
 * size of the text, which is too much for a recording's line or for each row of a long trace.
 */
#ifndef BASE_JSON_SPAN_H
#define BASE_JSON_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "qos/error.h"

enum span_kind {
	SPAN_NULL,
	SPAN_FALSE,
	SPAN_TRUE,
	SPAN_NUMBER,
	SPAN_STRING,
	SPAN_ARRAY,
	SPAN_OBJECT,
};

/* This is one value within a text that json_span_parse() has accepted. */
struct json_span {
	enum span_kind kind;
	const char *start, *end;
};

/* Checks that @text, which needs no NUL, is one JSON value, and stores that in @value. */
bool json_span_parse(const char *text, size_t length, struct json_span *value, struct error *error);

/*
 * These take the next item off the front of an array or object, and return false at its end. They
 * shorten the span, so use a copy if it is needed again.
 */
bool json_span_next_element(struct json_span *array, struct json_span *element);
bool json_span_next_member(struct json_span *object, struct json_span *key,
			   struct json_span *value);

static inline size_t json_span_length(struct json_span value)
{
	return (size_t)(value.end - value.start);
}

/*
 * Copies a string without its quotes and escapes, or any other value as it is written. The copy is
 * cut to fit @size with its NUL. One byte more than json_span_length() is always enough.
 */
void json_span_copy(struct json_span value, char *text, size_t size);

/* Returns whether @value is a number without a fraction or exponent. A huge one is clamped. */
bool json_span_read_int(struct json_span value, int64_t *number);
/* Returns whether @value is a finite number. */
bool json_span_read_real(struct json_span value, double *number);

#endif
