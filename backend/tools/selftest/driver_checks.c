/*
 * The steps of `selftest` that find out how the installed driver behaves, where versions differ or
 * only real hardware can tell. What they find never fails the test. "mqds" is the debugfs file in
 * which KFD prints the descriptor (MQD) of every queue.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/files.h"
#include "node/kfd/mqds_parse.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "qos/units.h"
#include "tools/capture/debugfs_copy.h"
#include "tools/selftest/steps.h"

#define LOAD_NS (200 * NS_PER_MS)
#define OCCUPANCY_READS 11

/*
 * The bystander asks the driver to end debugging of the target. The target is not being debugged
 * yet, so nothing changes, but the old and the new driver refuse with different errors.
 */
struct finding driver_checks_ptrace_rule(struct selftest_fixture *fixture)
{
	struct kmt_request request = { .disable_pid = fixture->target.pid };
	struct kmt_progress reply;

	if (!kmt_client_request(&fixture->bystander, &request, &reply, sizeof(reply),
				&fixture->error))
		return fixture_failure(fixture);
	if (reply.disable_errno == EPERM)
		return finding_format(CHECK_OK, "the newer: only a debugger may end debugging");
	if (reply.disable_errno == EINVAL)
		return finding_format(CHECK_OK,
				      "the original: anyone with /dev/kfd may end debugging, "
				      "and so a hold");
	return finding_format(CHECK_UNKNOWN, "the probe gave '%s'", strerror(reply.disable_errno));
}

/* Feeds mqds to @lines. Returns how long the read took, or -1 with the reason in @status. */
static int64_t read_mqds(struct selftest_fixture *fixture, struct lines *lines,
			 struct read_status *status)
{
	int64_t took_ns;
	int fd = debugfs_copy_file(fixture->settings, "mqds", &took_ns, status);

	if (fd >= 0)
		lines_read(lines, fd, LIMIT_DEBUGFS_BYTES);
	else
		took_ns = -1;
	lines_finish(lines);
	files_close(&fd);
	return took_ns;
}

static const struct mqds_queue *find_queue(const struct mqds *mqds, pid_t pid)
{
	for_each(process, mqds->processes, mqds->count)
		if (process->pid == pid && process->queue_count)
			return process->queues;
	return NULL;
}

static struct finding compare_descriptors(const struct mqds_queue *before,
					  const struct mqds_queue *after, int64_t took_ns)
{
	struct strbuf changed = { 0 };

	if (!before || !after)
		return finding_format(CHECK_UNKNOWN, "mqds does not list the target's queue");
	for (size_t i = 0; i < MIN(before->word_count, after->word_count); i++)
		if (before->words[i] != after->words[i])
			strbuf_append_item(&changed, ", ", "%zu", i);
	return finding_format(CHECK_OK, "a read takes %s, and %s of load changed %s%s",
			      units_duration(took_ns).text, units_duration(LOAD_NS).text,
			      changed.length ? "MQD words " : "no MQD word", changed.text);
}

struct finding driver_checks_mqds(struct selftest_fixture *fixture)
{
	struct mqds before, after;
	struct read_status status;

	mqds_begin(&before);
	mqds_begin(&after);
	int64_t took_ns = read_mqds(fixture, &before.dump.lines, &status);

	if (took_ns >= 0) {
		fixture_run_loop_for(fixture, LOAD_NS);
		took_ns = read_mqds(fixture, &after.dump.lines, &status);
	}
	hexdump_end(&before.dump);
	hexdump_end(&after.dump);
	struct finding finding =
		took_ns < 0 ? finding_format(CHECK_UNKNOWN, "%s", status.reason)
			    : compare_descriptors(find_queue(&before, fixture->target.pid),
						  find_queue(&after, fixture->target.pid), took_ns);

	mqds_free(&before);
	mqds_free(&after);
	return finding;
}

/*
 * A driver with the bug prints an SDMA queue once for each XCC. The parser of mqds drops the
 * surplus dumps, so this counts them in the raw lines.
 */
struct sdma_dump_count {
	pid_t pid;
	bool in_process, in_sdma_queue;
	unsigned dumps;
};

static void count_sdma_dump(void *context, char *line, size_t length)
{
	struct sdma_dump_count *count = context;
	uint32_t number;

	if (!length)
		return;
	line = text_trim(line);
	if (hexdump_match(line, "Process %d", &number))
		count->in_process = (pid_t)number == count->pid;
	if (strstr(line, "queue"))
		count->in_sdma_queue = text_after(line, "SDMA");
	count->dumps += count->in_process && count->in_sdma_queue && text_after(line, "00000000:");
}

struct finding driver_checks_over_read(struct selftest_fixture *fixture)
{
	struct sdma_dump_count count = { .pid = fixture->bystander.pid };
	struct lines lines = { .handle = count_sdma_dump, .context = &count, .limit = KIB };
	struct read_status status;

	if (fixture->gpu->xccs.value == 1)
		return finding_format(CHECK_OK, "cannot happen on a GPU with one XCC");
	if (!fixture->has_sdma_queue)
		return finding_format(CHECK_UNKNOWN, "there is no harmless SDMA slot to try it in");
	if (read_mqds(fixture, &lines, &status) < 0)
		return finding_format(CHECK_UNKNOWN, "%s", status.reason);
	if (count.dumps > 1)
		return finding_format(
			CHECK_WARNING,
			"this driver dumps an SDMA queue %u times, so reading mqds can crash "
			"the kernel; keep --mqds auto, and let no other tool read that file",
			count.dumps);
	if (!count.dumps)
		return finding_format(CHECK_UNKNOWN,
				      "mqds does not list the bystander's SDMA queue");
	return finding_format(CHECK_OK, "this driver dumps an SDMA queue once, as it should");
}

struct finding driver_checks_occupancy(struct selftest_fixture *fixture)
{
	int64_t began_ns = clock_now_ns(&system_clock);
	uint64_t cus;

	for (int i = 0; i < OCCUPANCY_READS; i++)
		if (!files_read_u64(fixture->root_fd, &cus,
				    KFD_SYSFS "/proc/%d/stats_%" PRId64 "/cu_occupancy",
				    fixture->target.pid, fixture->gpu->gpu_id.value))
			return finding_format(CHECK_UNKNOWN, "this GPU does not report it");
	return finding_format(
		CHECK_OK, "a read takes %s on average",
		units_duration((clock_now_ns(&system_clock) - began_ns) / OCCUPANCY_READS).text);
}
