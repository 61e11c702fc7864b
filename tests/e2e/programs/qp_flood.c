/*
 * qp_flood ANNOUNCED SENT tests the limit on the number of RDMA queue pairs (QPs). It lists the QPs
 * of a made-up device, which announces one count and sends another, and prints them as a snapshot.
 * It replaces libmnl's socket functions, since no test kernel can hold that many QPs.
 */
#include <err.h>
#include <fcntl.h>
#include <libmnl/libmnl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "node/rdma/qp_dump.h"
#include "snapshot/draft.h"

#define QPS_PER_MESSAGE 256
#define KERNEL_RC 2
#define KERNEL_RTS 3

static uint64_t announced, unsent;
static struct nlmsghdr request;
static bool has_announced;

ssize_t mnl_socket_sendto(const struct mnl_socket *nl, const void *req, size_t siz)
{
	(void)nl;
	memcpy(&request, req, sizeof(request));
	return (ssize_t)siz;
}

struct mnl_socket *mnl_socket_open2(int bus, int flags)
{
	(void)bus, (void)flags;
	return (struct mnl_socket *)&request;
}

int mnl_socket_bind(struct mnl_socket *nl, unsigned groups, pid_t pid)
{
	(void)nl, (void)groups, (void)pid;
	return 0;
}

int mnl_socket_close(struct mnl_socket *nl)
{
	(void)nl;
	return 0;
}

static void put_summary(struct nlmsghdr *message)
{
	struct nlattr *table = mnl_attr_nest_start(message, NLDEV_SUMMARY);
	struct nlattr *entry = mnl_attr_nest_start(message, NLDEV_SUMMARY_ENTRY);

	mnl_attr_put_strz(message, NLDEV_SUMMARY_NAME, "qp");
	mnl_attr_put_u64(message, NLDEV_SUMMARY_COUNT, announced);
	mnl_attr_nest_end(message, entry);
	mnl_attr_nest_end(message, table);
	has_announced = true;
}

static void put_qps(struct nlmsghdr *message)
{
	struct nlattr *table = mnl_attr_nest_start(message, NLDEV_QP);

	for (int i = 0; i < QPS_PER_MESSAGE && unsent; i++, unsent--) {
		struct nlattr *entry = mnl_attr_nest_start(message, NLDEV_QP_ENTRY);

		mnl_attr_put_u32(message, NLDEV_LQPN, (uint32_t)unsent);
		mnl_attr_put_u32(message, NLDEV_RQPN, (uint32_t)unsent);
		mnl_attr_put_u8(message, NLDEV_TYPE, KERNEL_RC);
		mnl_attr_put_u8(message, NLDEV_STATE, KERNEL_RTS);
		mnl_attr_put_u32(message, NLDEV_PID, (uint32_t)getpid());
		mnl_attr_nest_end(message, entry);
	}
	mnl_attr_nest_end(message, table);
}

ssize_t mnl_socket_recvfrom(const struct mnl_socket *nl, void *buf, size_t siz)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(memset(buf, 0, siz));
	bool is_summary = request.nlmsg_type == NLDEV_RES_GET && !has_announced;

	(void)nl;
	message->nlmsg_seq = request.nlmsg_seq;
	if (!is_summary && (request.nlmsg_type != NLDEV_RES_QP_GET || !unsent)) {
		message->nlmsg_type = NLMSG_DONE;
		mnl_nlmsg_put_extra_header(message, sizeof(int));
		return message->nlmsg_len;
	}
	message->nlmsg_type = request.nlmsg_type;
	mnl_attr_put_u32(message, NLDEV_DEV_INDEX, 0);
	mnl_attr_put_strz(message, NLDEV_DEV_NAME, "mlx5_0");
	(is_summary ? put_summary : put_qps)(message);
	return message->nlmsg_len;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: qp_flood ANNOUNCED SENT");
	announced = strtoull(argv[1], NULL, 10);
	unsent = strtoull(argv[2], NULL, 10);
	struct qp_dump_result result =
		qp_dump_run(&(struct qp_dump){ .root_fd = open("/", O_RDONLY) });
	struct snapshot *draft = draft_new();

	draft->rdma = result.all;
	draft_set_source(draft, "qps", SOURCE_OK, known_int(0), result.problem);
	return puts(snapshot_to_json(draft, false)) < 0;
}
