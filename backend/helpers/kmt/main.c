/*
 * gputop-qos-kmt is the short-lived GPU process behind `doctor` and `selftest`. It reports what
 * the driver and libhsakmt say, keeps a queue busy so that selftest has something to suspend, or
 * watches a queue's read index. tools/kmt/protocol.h lists its modes and messages.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/child.h"
#include "base/child_message.h"
#include "helpers/kmt/index_probe.h"
#include "helpers/kmt/library.h"
#include "node/kfd/kfd_abi.h"
#include "qos/clock.h"

#define PACKETS_IN_FLIGHT 16
#define REFILL_INTERVAL_NS (200 * NS_PER_US)

/* Makes one ioctl on /dev/kfd. Returns 0 or an errno value. */
static int call_driver(unsigned long request, void *argument)
{
	int fd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	int cause = fd < 0 || ioctl(fd, request, argument) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	return cause;
}

/* Returns whether all that the mode promises was sent. */
static bool send_info(const char *mode)
{
	struct kmt_info info = { .library = library_kind() };
	struct kfd_version version = { 0 };

	if (strcmp(mode, KMT_MODE_LIBRARY) != 0) {
		info.device_errno = call_driver(KFD_GET_VERSION, &version);
		info.kfd_major = version.major;
		info.kfd_minor = version.minor;
	}
	if (strcmp(mode, KMT_MODE_GPUS) == 0 &&
	    child_message_send(CHILD_SOCKET_FD, &info, sizeof(info)) && !info.device_errno)
		library_list_gpus(&info);
	return child_message_send(CHILD_SOCKET_FD, &info, sizeof(info));
}

/* Notes what the GPU has completed, and submits as many new packets. */
static void refill_queue(struct kmt_progress *progress, int64_t *last_completion_ns)
{
	int64_t now_ns = clock_now_ns(&system_clock);
	uint32_t completed = library_completed();

	progress->longest_gap_ns = MAX(progress->longest_gap_ns, now_ns - *last_completion_ns);
	if (completed != progress->completed)
		*last_completion_ns = now_ns;
	progress->completed = completed;
	while (progress->submitted - completed < PACKETS_IN_FLIGHT)
		library_submit(++progress->submitted);
}

/* Keeps the queue busy and replies to requests, until the parent closes the socket. */
static void run_workload(uint32_t render_minor, bool wants_sdma_queue)
{
	const struct timespec interval = { .tv_nsec = REFILL_INTERVAL_NS };
	struct kmt_progress progress = { .has_sdma_queue =
						 library_start(render_minor, wants_sdma_queue) };
	struct pollfd parent = { .fd = CHILD_SOCKET_FD, .events = POLLIN };
	int64_t last_completion_ns = clock_now_ns(&system_clock);
	struct kmt_request request;

	for (;;) {
		bool has_request = ppoll(&parent, 1, &interval, NULL) > 0;

		refill_queue(&progress, &last_completion_ns);
		if (!has_request)
			continue;
		if (child_message_receive(CHILD_SOCKET_FD, &request, sizeof(request), TIME_NEVER,
					  -1) != sizeof(request))
			break;
		if (request.disable_pid)
			progress.disable_errno = call_driver(
				KFD_DEBUG_TRAP,
				&(struct kfd_debug_args){ .pid = (uint32_t)request.disable_pid,
							  .op = KFD_OP_DISABLE });
		if (!child_message_send(CHILD_SOCKET_FD, &progress, sizeof(progress)))
			break;
		progress.longest_gap_ns = 0;
	}
	library_stop();
}

static bool send_index_samples(uint32_t render_minor)
{
	struct kmt_index_samples samples = index_probe_run(render_minor);

	library_stop();
	return child_message_send(CHILD_SOCKET_FD, &samples, sizeof(samples));
}

int main(int argc, char **argv)
{
	child_unblock_signals();
	if (!child_version_matches(argc, argv) || argc < 3)
		errx(STATUS_USAGE,
		     "only gputop-qos " VERSION " starts this; install the two together");
	if (argc == 3)
		return send_info(argv[2]) ? STATUS_DONE : STATUS_FAILED;
	uint32_t render_minor = (uint32_t)strtoul(argv[3], NULL, 10);

	if (strcmp(argv[2], KMT_MODE_READ_INDEX) == 0)
		return send_index_samples(render_minor) ? STATUS_DONE : STATUS_FAILED;
	run_workload(render_minor, strcmp(argv[2], KMT_MODE_WORKLOAD_WITH_SDMA) == 0);
	return STATUS_DONE;
}
