/* Runs gputop-qos-kmt, which opens /dev/kfd in our place. */
#ifndef TOOLS_KMT_KMT_CLIENT_H
#define TOOLS_KMT_KMT_CLIENT_H

#include <sys/types.h>

#include "qos/error.h"
#include "tools/kmt/protocol.h"

#define KMT_INSTALL_ADVICE                                                                         \
	"install ROCm 6 or later, then build again with `make ROCM_PATH=/opt/rocm`"

/* A zeroed one is not running. */
struct kmt_client {
	pid_t pid;
	int fd, stderr_fd;
};

/* @argument may be NULL. */
bool kmt_client_start(struct kmt_client *client, const char *mode, const char *argument,
		      struct error *error);

/* Sends @request unless it is NULL, and waits for an answer. After a failure it is not running. */
bool kmt_client_request(struct kmt_client *client, const struct kmt_request *request, void *answer,
			size_t size, struct error *error);

/* Has it shut down, by force if need be. Returns whether it did so cleanly, or was not running. */
bool kmt_client_stop(struct kmt_client *client, struct error *error);

#endif
