/* A list in place of one MATCH would match nothing, and leave a service unprotected in silence. */
#include <string.h>
#include <strings.h>

#include "options.h"
#include "qos/match.h"

static bool looks_like_a_list(const char *text)
{
	bool is_regex = strncasecmp(text, "cmd:", strlen("cmd:")) == 0;
	struct error ignored;

	if (!is_regex && strchr(text, ','))
		return true;
	for (const char *at = text; (at = strpbrk(at, is_regex ? ",\"'" : " \t;|\"'")); at++)
		if (match_check(at + 1 + strspn(at + 1, " \t"), &ignored))
			return true;
	return false;
}

bool options_check_role(const char *text, struct error *error)
{
	if (looks_like_a_list(text))
		return error_set(error, STATUS_USAGE,
				 "'%.60s' looks like a list; give one MATCH each time (for a real "
				 "comma or space, write ? in a glob and . in a regex)",
				 text);
	return match_check(text, error);
}
