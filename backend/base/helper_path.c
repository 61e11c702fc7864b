#include "base/helper_path.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool find_in_folder(const char *folder, const char *name, char path[PATH_MAX])
{
	return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX &&
	       access(path, X_OK) == 0;
}

bool helper_path(const char *name, char path[PATH_MAX], struct error *error)
{
	char own_folder[PATH_MAX] = "";
	ssize_t length = readlink("/proc/self/exe", own_folder, sizeof(own_folder) - 1);
	char *last_slash = length > 0 ? strrchr(own_folder, '/') : NULL;

	if (last_slash)
		*last_slash = '\0';
	if ((last_slash && find_in_folder(own_folder, name, path)) ||
	    find_in_folder(LIBEXECDIR, name, path))
		return true;
	return error_set(error, STATUS_FAILED,
			 "%s is neither beside this program nor in " LIBEXECDIR
			 "; build or install gputop-qos again",
			 name);
}
