/* Builds text in a buffer of fixed size: see qos/strbuf.h. */
#include "qos/strbuf.h"

#include <string.h>

#include "qos/text.h"

__attribute__((format(printf, 2, 0))) static void
append_formatted(struct strbuf *buffer, const char *format, va_list arguments)
{
	buffer->length += strlen(text_vformat(buffer->text + buffer->length,
					      STRBUF_SIZE - buffer->length, format, arguments));
}

struct strbuf strbuf_format(const char *format, ...)
{
	struct strbuf buffer;
	va_list arguments;

	strbuf_clear(&buffer);
	va_start(arguments, format);
	append_formatted(&buffer, format, arguments);
	va_end(arguments);
	return buffer;
}

void strbuf_append(struct strbuf *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	append_formatted(buffer, format, arguments);
	va_end(arguments);
}

void strbuf_append_item(struct strbuf *buffer, const char *separator, const char *format, ...)
{
	va_list arguments;

	if (buffer->length)
		strbuf_append(buffer, "%s", separator);
	va_start(arguments, format);
	append_formatted(buffer, format, arguments);
	va_end(arguments);
}
