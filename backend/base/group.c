#include "base/group.h"

#include <grp.h>

#include "qos/text.h"

bool group_find(const char *text, gid_t *group, struct error *error)
{
	int64_t number;

	/* To chown(), the highest number means no group at all. */
	if (text_to_int(text, 0, (gid_t)-1 - 1, &number)) {
		*group = (gid_t)number;
		return true;
	}
	const struct group *entry = getgrnam(text);

	if (!entry)
		return error_set(error, STATUS_USAGE,
				 "there is no group '%.60s'; create it, or give its number", text);
	*group = entry->gr_gid;
	return true;
}
