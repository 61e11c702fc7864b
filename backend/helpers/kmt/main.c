/* gputop-qos-kmt: the short-lived KFD process behind `doctor` and `selftest`. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "helpers/kmt/library.h"
#include "node/kfd/kfd_abi.h"
#include "qos/clock.h"

#define PACKETS_IN_FLIGHT 16
#define FEED_INTERVAL_NS (200 * NS_PER_US)

static bool answer(const void *message, size_t size)
{
	return send(STDIN_FILENO, message, size, MSG_NOSIGNAL) == (ssize_t)size;
}

/* Returns an errno. */
static int call_driver(unsigned long request, void *argument)
{
	int fd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	int cause = fd < 0 || ioctl(fd, request, argument) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	return cause;
}

static int survey(const char *mode)
{
	struct kmt_info found = { .library = library_kind() };
	struct kfd_version version = { 0 };

	if (strcmp(mode, "library") != 0) {
		found.device_errno = call_driver(KFD_GET_VERSION, &version);
		found.kfd_major = version.major;
		found.kfd_minor = version.minor;
	}
	if (strcmp(mode, "survey") == 0 && answer(&found, sizeof(found)) && !found.device_errno)
		library_list_gpus(&found);
	return !answer(&found, sizeof(found));
}

static void top_up(struct kmt_progress *progress, int64_t *moved_ns)
{
	int64_t now_ns = clock_now_ns(&system_clock);
	uint32_t completed = library_completed();

	progress->longest_gap_ns = MAX(progress->longest_gap_ns, now_ns - *moved_ns);
	if (completed != progress->completed)
		*moved_ns = now_ns;
	progress->completed = completed;
	while (progress->submitted - completed < PACKETS_IN_FLIGHT)
		library_submit(++progress->submitted);
}

static int feed(uint32_t render_minor, bool wants_sdma_queue)
{
	const struct timespec interval = { .tv_nsec = FEED_INTERVAL_NS };
	struct kmt_progress progress = { .has_sdma_queue =
						 library_start(render_minor, wants_sdma_queue) };
	struct pollfd parent = { .fd = STDIN_FILENO, .events = POLLIN };
	int64_t moved_ns = clock_now_ns(&system_clock);
	struct kmt_request request;

	for (;;) {
		bool is_asked = ppoll(&parent, 1, &interval, NULL) > 0;

		top_up(&progress, &moved_ns);
		if (!is_asked)
			continue;
		if (recv(STDIN_FILENO, &request, sizeof(request), 0) != sizeof(request))
			break;
		if (request.disable_pid)
			progress.disable_errno = call_driver(
				KFD_DEBUG_TRAP,
				&(struct kfd_debug_args){ .pid = (uint32_t)request.disable_pid,
							  .op = KFD_OP_DISABLE });
		if (!answer(&progress, sizeof(progress)))
			break;
		progress.longest_gap_ns = 0;
	}
	library_stop();
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 3 || strcmp(argv[1], VERSION) != 0)
		errx(2, "only gputop-qos " VERSION " starts this; install the two together");
	if (argc == 3)
		return survey(argv[2]);
	return feed((uint32_t)strtoul(argv[3], NULL, 10), strcmp(argv[2], "feed-with-sdma") == 0);
}
