#include "tools/doctor/finding.h"

#include <string.h>

#include "qos/text.h"
#include "snapshot/schema.h"

static const char *const state_words[] = { "unknown", "ok", "warning", "failed" };
const struct enum_names check_state_names = ENUM_NAMES(state_words);

struct finding finding_format(enum check_state state, const char *format, ...)
{
	struct finding finding = { .state = state };
	va_list arguments;

	va_start(arguments, format);
	text_vformat(finding.text, sizeof(finding.text), format, arguments);
	va_end(arguments);
	return finding;
}

struct check finding_to_check(struct finding *finding, const char *name)
{
	char *separator = finding->state == CHECK_OK ? NULL : strstr(finding->text, "; ");

	if (separator)
		*separator = '\0';
	return (struct check){ .name = name,
			       .state = finding->state,
			       .finding = finding->text,
			       .fix = separator ? separator + 2 : NULL };
}
