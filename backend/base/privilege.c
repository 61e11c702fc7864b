#include "base/privilege.h"

#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's usual id for nobody. It is used in an image that has no user database. */
#define OVERFLOW_ID 65534

static bool become_nobody(void)
{
	const struct passwd *nobody = getpwnam("nobody");
	uid_t user = nobody && nobody->pw_uid ? nobody->pw_uid : OVERFLOW_ID;
	gid_t group = nobody && nobody->pw_gid ? nobody->pw_gid : OVERFLOW_ID;

	return setgroups(0, NULL) == 0 && setresgid(group, group, group) == 0 &&
	       setresuid(user, user, user) == 0;
}

bool privilege_drop(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if ((getuid() == 0 || geteuid() == 0) && !become_nobody())
		return false;
	/* If we were dumpable, others who run as nobody could read a secret from our memory. */
	return syscall(SYS_capset, &header, none) == 0 &&
	       prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0;
}
