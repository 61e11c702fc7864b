#include "base/net_helper.h"

#include <stddef.h>

/* The dynamic loader exits with this status if a library is missing. */
#define STATUS_NOT_LOADED 127

bool net_helper_start(struct child *helper, const char *mode, int passed_fd, struct error *error)
{
	struct child_options options = {
		.program = NET_PROGRAM,
		.arguments = { mode, passed_fd < 0 ? NULL : "passed" },
		.passed_fd = passed_fd < 0 ? NULL : &passed_fd,
	};

	return child_start(helper, &options, error);
}

static void format_exit(const struct child_exit *how, struct error *ending)
{
	if (how->signal)
		error_set(ending, STATUS_FAILED, NET_PROGRAM " ended on signal %d", how->signal);
	else if (how->status == STATUS_USAGE)
		error_set(ending, STATUS_FAILED,
			  NET_PROGRAM " is of another version; install it again");
	else if (how->status == STATUS_REFUSED)
		error_set(ending, STATUS_FAILED,
			  NET_PROGRAM " cannot become the user nobody; allow it CAP_SETUID and "
				      "CAP_SETGID");
	else if (how->status == STATUS_NOT_LOADED)
		error_set(ending, STATUS_FAILED,
			  NET_PROGRAM " cannot be loaded; install libcurl and libmicrohttpd");
	else
		error_set(ending, STATUS_FAILED, NET_PROGRAM " ended with status %d", how->status);
}

void net_helper_stop(struct child *helper, struct error *ending)
{
	if (!helper->pid)
		return;
	struct child_exit how = child_stop(helper, 0);

	if (ending)
		format_exit(&how, ending);
}
