#include "base/sudo.h"

#include <stdlib.h>
#include <unistd.h>

#include "qos/text.h"

bool sudo_find_user(uid_t *uid, gid_t *gid)
{
	const char *uid_text = getenv("SUDO_UID"), *gid_text = getenv("SUDO_GID");
	int64_t user, group;

	*uid = 0;
	*gid = 0;
	if (geteuid() || (!uid_text && !getenv("SUDO_USER")))
		return true;
	if (!uid_text || !gid_text || !text_to_int(uid_text, 0, UINT32_MAX - 1, &user) ||
	    !text_to_int(gid_text, 0, UINT32_MAX - 1, &group))
		return false;
	*uid = (uid_t)user;
	*gid = (gid_t)group;
	return true;
}
