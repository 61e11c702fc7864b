/*
 * A line of text that is built in steps, without allocation. A zeroed one is empty. It can be
 * returned by value, so that a call can be an argument of printf: format_title(job).text
 * What does not fit is cut off, and all that is added passes through text_clean().
 */
#ifndef QOS_STRBUF_H
#define QOS_STRBUF_H

#include <stddef.h>

#include "qos/error.h"

#define STRBUF_SIZE 2048

/* Read both members freely, but change them only through the functions below. */
struct strbuf {
	size_t length;
	char text[STRBUF_SIZE];
};

/* Returns a new one that holds the formatted text. */
PRINTF_LIKE(1) struct strbuf strbuf_format(const char *format, ...);

PRINTF_LIKE(2) void strbuf_append(struct strbuf *buffer, const char *format, ...);

/* Appends an item to a list: @separator comes first, unless the buffer is empty. */
PRINTF_LIKE(3)
void strbuf_append_item(struct strbuf *buffer, const char *separator, const char *format, ...);

/* Empties the buffer. It also sets up an uninitialized one, at less cost than zeroing it. */
static inline void strbuf_clear(struct strbuf *buffer)
{
	buffer->length = 0;
	buffer->text[0] = '\0';
}

#endif
