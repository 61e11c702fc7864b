/*
 * Helpers for text. Names, command lines and replies come from strangers, so text is cleaned of
 * control codes before it can reach a terminal, JSON or a log. The number parsers are strict.
 */
#ifndef QOS_TEXT_H
#define QOS_TEXT_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "qos/error.h"

/* Both are in UTF-8. */
#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Replaces control characters, direction overrides and invalid UTF-8 with '?', in place. */
void text_clean(char *text);

/* Calls snprintf() and then text_clean(). Returns @buffer. */
PRINTF_LIKE(3) char *text_format(char *buffer, size_t size, const char *format, ...);
__attribute__((format(printf, 3, 0))) char *text_vformat(char *buffer, size_t size,
							 const char *format, va_list arguments);
/* Does what text_format() does, after the text that @buffer already holds. */
PRINTF_LIKE(3) char *text_append(char *buffer, size_t size, const char *format, ...);

/* Returns what follows @prefix, or NULL if @text does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* Returns what follows the spaces and tabs at the start of @text. Like strchr(), it drops const. */
static inline char *text_skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return (char *)text;
}

/*
 * Turns each no-break space, as text copied from a web page has, into a plain one, in place. @text
 * has @length bytes and a NUL after them. Returns the new length.
 */
size_t text_replace_no_break_spaces(char *text, size_t length);

/* Cuts white space off both ends, in place, and returns the new start. */
char *text_trim(char *text);
/* Turns the no-break spaces of a wiki or spreadsheet into plain ones, and then trims @text. */
char *text_trim_pasted(char *text);

/* Compares two texts, either of which may be NULL. NULL equals only NULL. */
bool text_equal(const char *one, const char *other);

/*
 * Each of these succeeds only if the whole of @text is one number in range. An unsigned number may
 * have no sign, and a real one must be finite.
 */
bool text_to_u64(const char *text, int base, uint64_t *value);
bool text_to_int(const char *text, int64_t min, int64_t max, int64_t *value);
bool text_to_real(const char *text, double *value);

/* Counts the edits that turn one word into the other, ignoring case, for "did you mean". */
size_t text_distance(const char *one, const char *other);

/* Returns the ending of a noun that follows @count. */
static inline const char *text_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

#endif
