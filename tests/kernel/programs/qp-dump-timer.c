/*
 * Times the listing of RDMA queue pairs (QPs), for the benchmarks. For each line of its input, it
 * lists all QPs and finds their owners as the console does. For comparison, it then reads the first
 * device's netlink dump without parsing it. It prints "LINE: OWNED_QPS NANOSECONDS
 * BARE_NANOSECONDS".
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libmnl/libmnl.h>
#include <stdalign.h>
#include <stdio.h>

#include "base/files.h"
#include "node/rdma/qp_dump.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

static bool ends_dump(const struct nlmsghdr *message, int length)
{
	for (; mnl_nlmsg_ok(message, length); message = mnl_nlmsg_next(message, &length))
		if (message->nlmsg_type < NLMSG_MIN_TYPE)
			return true;
	return false;
}

static int64_t time_bare_dump(struct qp_dump *dump)
{
	alignas(struct nlmsghdr) static char buffer[32768];
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	int64_t began_ns = clock_now_ns(&system_clock);

	message->nlmsg_type = NLDEV_RES_QP_GET;
	message->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	mnl_attr_put_u32(message, NLDEV_DEV_INDEX, dump->tables[0].device.index);
	ssize_t length = mnl_socket_sendto(dump->netlink.socket, message, message->nlmsg_len);

	while (length > 0 && !ends_dump(message, (int)length))
		length = mnl_socket_recvfrom(dump->netlink.socket, buffer, sizeof(buffer));
	if (length <= 0)
		err(1, "the bare dump");
	return clock_now_ns(&system_clock) - began_ns;
}

int main(void)
{
	struct qp_dump dump = { .root_fd = files_open(AT_FDCWD, "/") };
	struct qp_dump_result shown = { 0 };
	char line[32];

	while (fgets(line, sizeof(line), stdin)) {
		struct qp_dump_result result = qp_dump_run(&dump);
		size_t owned = 0;

		if (result.problem)
			errx(1, "%s", result.problem);
		for_each(qp, result.all.qps, result.all.qp_count)
			owned += qp->pid.known;
		printf("%s: %zu %" PRId64 " %" PRId64 "\n", text_trim(line), owned,
		       result.duration_ns, time_bare_dump(&dump));
		fflush(stdout);
		/* As in the console, a result is freed only when the next one is there. */
		arena_clear(&shown.arena);
		shown = result;
	}
	arena_clear(&shown.arena);
	qp_dump_close(&dump);
	return 0;
}
