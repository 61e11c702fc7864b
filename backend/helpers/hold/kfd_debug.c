#include "helpers/hold/kfd_debug.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "helpers/hold/watchdog.h"
#include "qos/memory.h"

/*
 * While debugging is on, the job's runtime waits for an acknowledgement at each start and shutdown,
 * even if the debugger has died. The driver counts them, so we send this many in advance.
 */
#define ACKNOWLEDGEMENTS 4
#define DEBUGGED_LOOKS 10
#define DEBUGGED_PAUSE_MS 20

static int debug_ioctl(struct kfd_debug *driver, enum kfd_debug_op op, struct kfd_debug_args *args)
{
	int result;

	args->pid = (uint32_t)driver->pid;
	args->op = op;
	watchdog_extend(); /* every call waits for the job's lock, which an allocation can keep */
	result = ioctl(driver->fd, KFD_DEBUG_TRAP, args);
	return result < 0 ? -errno : result;
}

static int preempting_ioctl(struct kfd_debug *driver, enum kfd_debug_op op,
			    struct kfd_debug_args *args)
{
	int result = debug_ioctl(driver, op, args);

	watchdog_renew();
	return result;
}

struct hold_outcome kfd_debug_open(struct kfd_debug *driver)
{
	struct kfd_version version;

	if (driver->fd > 0)
		return hold_outcome(HOLD_OK, 0);
	watchdog_extend(); /* opening waits for other processes' teardown */
	driver->fd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	if (driver->fd < 0 || ioctl(driver->fd, KFD_GET_VERSION, &version))
		return hold_outcome(HOLD_NO_DEVICE, errno);
	if (version.major == 1 && version.minor < KFD_DEBUG_MINOR_VERSION)
		return hold_outcome(HOLD_OLD_DRIVER, (int)version.minor);
	return hold_outcome(HOLD_OK, 0);
}

/*
 * ENABLE on a process that is already being debugged fails, but first takes it from its debugger,
 * whose death would then resume nothing. A query tells beforehand. A holder that was just killed
 * can count as that debugger for a moment.
 */
struct hold_outcome kfd_debug_check_not_debugged(struct kfd_debug *driver)
{
	for (int look = 0; look < DEBUGGED_LOOKS; look++) {
		struct kfd_debug_args args = { 0 };
		int result = debug_ioctl(driver, KFD_OP_QUERY_EVENT, &args);

		if (result == -EINVAL)
			return hold_outcome(HOLD_OK, 0);
		if (result && result != -EAGAIN)
			return kfd_debug_failure(result);
		poll(NULL, 0, DEBUGGED_PAUSE_MS);
	}
	return hold_outcome(HOLD_DEBUGGED, 0);
}

static int acknowledge_runtime_event(struct kfd_debug *driver)
{
	struct kfd_debug_args args = { .event.events = KFD_EVENT_RUNTIME };

	return debug_ioctl(driver, KFD_OP_SEND_RUNTIME_EVENT, &args);
}

/*
 * Never subscribe to new queues: the driver reports one after dropping the job's lock, and a
 * DISABLE in between crashes the kernel. The job itself writes to notify_fd, so only /dev/null is
 * safe there.
 */
static int enable_debugging(struct kfd_debug *driver, int null_fd)
{
	struct kfd_runtime_info runtime = { 0 };
	struct kfd_debug_args args = { .enable = { .events = KFD_EVENT_RUNTIME,
						   .runtime_info = (uintptr_t)&runtime,
						   .runtime_info_size = sizeof(runtime),
						   .notify_fd = (uint32_t)null_fd } };
	int result;

	driver->enabled = true;
	result = debug_ioctl(driver, KFD_OP_ENABLE, &args);
	for (int i = 0; i < ACKNOWLEDGEMENTS && !result; i++)
		result = acknowledge_runtime_event(driver);
	watchdog_renew();
	driver->runtime_state = runtime.state;
	return result;
}

struct hold_outcome kfd_debug_enable(struct kfd_debug *driver)
{
	int null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC), result;

	if (null_fd < 0)
		return hold_outcome(HOLD_SYSTEM_ERROR, errno);
	result = enable_debugging(driver, null_fd);
	close(null_fd);
	if (result == -EALREADY)
		return hold_outcome(HOLD_DEBUGGED, 0);
	return result ? kfd_debug_failure(result) : hold_outcome(HOLD_OK, 0);
}

/* The driver records the caller of ENABLE as the owner before it finds that one exists. */
bool kfd_debug_reclaim(struct kfd_debug *driver)
{
	struct kfd_debug_args args = { 0 };
	int result = debug_ioctl(driver, KFD_OP_QUERY_EVENT, &args);

	if (result && result != -EAGAIN)
		return false;
	kfd_debug_enable(driver);
	/* A holder that was killed inside its ENABLE has not acknowledged anything. */
	acknowledge_runtime_event(driver);
	return true;
}

int kfd_debug_disable(struct kfd_debug *driver)
{
	struct kfd_debug_args args = { 0 };
	int result = preempting_ioctl(driver, KFD_OP_DISABLE, &args);

	driver->enabled = result == -EPERM;
	return result;
}

int kfd_debug_runtime_changed(struct kfd_debug *driver)
{
	struct kfd_debug_args args = { .event.events = KFD_EVENT_RUNTIME };
	int result = debug_ioctl(driver, KFD_OP_QUERY_EVENT, &args);

	if (result)
		return result == -EAGAIN ? 0 : result;
	if (!(args.event.events & KFD_EVENT_RUNTIME))
		return 0;
	acknowledge_runtime_event(driver);
	return 1;
}

int kfd_debug_snapshot(struct kfd_debug *driver, struct kfd_queue_entry entries[KFD_MAX_QUEUES])
{
	struct kfd_debug_args args = { .snapshot = { .clear_events = KFD_EVENT_QUEUE_NEW,
						     .entries = (uintptr_t)entries,
						     .count = KFD_MAX_QUEUES,
						     .entry_size = sizeof(*entries) } };
	int result = debug_ioctl(driver, KFD_OP_QUEUE_SNAPSHOT, &args);

	if (result)
		return result;
	return args.snapshot.count > KFD_MAX_QUEUES ? -E2BIG : (int)args.snapshot.count;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the driver writes to ids
int kfd_debug_suspend(struct kfd_debug *driver, uint32_t *ids, uint32_t count, uint8_t grace)
{
	/* Older drivers turn a grace period of 0 into 1, but newer ones leave the long default. */
	struct kfd_debug_args args = {
		.suspend = { .ids = (uintptr_t)ids, .count = count, .grace = MAX(grace, 1U) },
	};

	return preempting_ioctl(driver, KFD_OP_SUSPEND, &args);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the driver writes to ids
int kfd_debug_resume(struct kfd_debug *driver, uint32_t *ids, uint32_t count)
{
	struct kfd_debug_args args = { .resume = { .ids = (uintptr_t)ids, .count = count } };

	return preempting_ioctl(driver, KFD_OP_RESUME, &args);
}
