/* Words a failure for the operator: see qos/error.h. */
#include "qos/error.h"

#include <stdarg.h>

#include "qos/text.h"

bool error_set(struct error *error, enum status status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_vformat(error->text, sizeof(error->text), format, arguments);
	va_end(arguments);
	error->status = status;
	return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
	struct error cause = *error;
	char context[sizeof(error->text) / 2];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(context, sizeof(context), format, arguments);
	va_end(arguments);
	return error_set(error, cause.status, "%s: %s", context, cause.text);
}
