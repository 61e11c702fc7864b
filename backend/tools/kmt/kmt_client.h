/*
 * Runs the helper gputop-qos-kmt for `doctor` and `selftest`. The helper opens /dev/kfd and calls
 * libhsakmt in our place, so that gputop-qos never becomes a GPU process and survives a crash of
 * that library. These functions block, and word each failure for the operator.
 */
#ifndef TOOLS_KMT_KMT_CLIENT_H
#define TOOLS_KMT_KMT_CLIENT_H

#include "base/child.h"
#include "tools/kmt/protocol.h"

/* Messages about a missing or old libhsakmt end with this advice. */
#define KMT_INSTALL_ADVICE                                                                         \
	"install ROCm 6 or later, then build again with `make ROCM_PATH=/opt/rocm`"

/* Starts the helper in one of the KMT_MODE_* modes. @argument is NULL if the mode needs none. */
bool kmt_client_start(struct child *helper, const char *mode, const char *argument,
		      struct error *error);

/*
 * Sends @request unless it is NULL, and waits for a reply of exactly @size bytes. After a failure
 * the helper is no longer running.
 */
bool kmt_client_request(struct child *helper, const struct kmt_request *request, void *reply,
			size_t size, struct error *error);

/*
 * Asks the helper to exit, and kills it if it does not. Returns true if it exited cleanly or was
 * not running.
 */
bool kmt_client_stop(struct child *helper, struct error *error);

#endif
