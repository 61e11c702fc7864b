/*
 * Creates RDMA queue pairs (QPs) for the tests to find, on the first device, as the lines of its
 * input say. Each QP is connected to itself. It replies to each line with "LINE: QPN", naming the
 * QP that it last created or used.
 *
 *   RESET, INIT, RTR, RTS, ERR   one QP in that state
 *   thread                       one in RTS, made by a thread that lives on
 *   exited                       the same, by a thread that has then exited
 *   orphan                       the same, and that thread made the protection domain too
 *   many                         10,000 in RESET
 *   send                         one message over the last QP
 *   unready                      the same with no receive posted, until the retries run out
 *   gpu                          opens /dev/kfd, to be listed as a GPU process; give it after a QP
 */
#include <err.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "qos/memory.h"
#include "qos/text.h"

#define PORT 1
#define IPV4_GID_INDEX 1
#define MANY 10000

static struct ibv_context *context;
static struct ibv_pd *domain;
static struct ibv_cq *completions;
static struct ibv_qp *last_qp;
static sem_t qp_created;

static void check(bool is_done, const char *step)
{
	if (!is_done)
		err(1, "%s", step);
}

static void move_last_qp_to(enum ibv_qp_state state)
{
	static const int masks[IBV_QPS_ERR + 1] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
				IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
	};
	struct ibv_qp_attr wanted = {
		.qp_state = state,
		.port_num = PORT,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = last_qp->qp_num,
		.min_rnr_timer = 12,
		.timeout = 20,
		.retry_cnt = 6,
		.rnr_retry = 2,
		.ah_attr = { .is_global = 1,
			     .port_num = PORT,
			     .grh = { .sgid_index = IPV4_GID_INDEX, .hop_limit = 64 } },
	};

	check(ibv_query_gid(context, PORT, IPV4_GID_INDEX, &wanted.ah_attr.grh.dgid) == 0, "GID");
	check(ibv_modify_qp(last_qp, &wanted, IBV_QP_STATE | masks[state]) == 0, "modify the QP");
}

static void create_qp(struct ibv_pd *qp_domain, enum ibv_qp_state state)
{
	struct ibv_qp_init_attr wanted = {
		.send_cq = completions,
		.recv_cq = completions,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1 },
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = 1,
	};

	check(qp_domain, "allocate the domain");
	last_qp = ibv_create_qp(qp_domain, &wanted);
	check(last_qp, "create the QP");
	for (enum ibv_qp_state next = IBV_QPS_INIT; next <= MIN(state, IBV_QPS_RTS); next++)
		move_last_qp_to(next);
	if (state == IBV_QPS_ERR)
		move_last_qp_to(state);
}

static void *create_qp_on_thread(void *kind)
{
	create_qp(text_equal(kind, "orphan") ? ibv_alloc_pd(context) : domain, IBV_QPS_RTS);
	if (text_equal(kind, "thread")) {
		sem_post(&qp_created);
		pause();
	}
	return NULL;
}

static void start_thread(char *kind)
{
	pthread_t thread;

	check(pthread_create(&thread, NULL, create_qp_on_thread, kind) == 0, "start a thread");
	if (text_equal(kind, "thread"))
		sem_wait(&qp_created);
	else
		pthread_join(thread, NULL);
}

static void send_empty_message(bool should_succeed)
{
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND }, *bad_send;
	struct ibv_recv_wr receive = { 0 }, *bad_receive;
	struct ibv_wc completion;

	check(!should_succeed || ibv_post_recv(last_qp, &receive, &bad_receive) == 0,
	      "post a receive");
	check(ibv_post_send(last_qp, &send, &bad_send) == 0, "post a send");
	for (int left = should_succeed ? 2 : 1; left > 0; left--) {
		while (ibv_poll_cq(completions, 1, &completion) == 0)
			usleep(1000);
		check((completion.status == IBV_WC_SUCCESS) == should_succeed, "complete");
	}
}

static void run_command(char *line)
{
	static const char *const states[] = { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" };

	for (size_t state = 0; state < ARRAY_SIZE(states); state++) {
		if (text_equal(line, states[state])) {
			create_qp(domain, (enum ibv_qp_state)state);
			return;
		}
	}
	if (text_equal(line, "many"))
		for (int i = 0; i < MANY; i++)
			create_qp(domain, IBV_QPS_RESET);
	else if (text_equal(line, "thread") || text_equal(line, "exited") ||
		 text_equal(line, "orphan"))
		start_thread(line);
	else if (last_qp && (text_equal(line, "send") || text_equal(line, "unready")))
		send_empty_message(text_equal(line, "send"));
	else if (last_qp && text_equal(line, "gpu"))
		check(open("/dev/kfd", O_RDWR) >= 0, "open /dev/kfd");
	else
		errx(2, "cannot do \"%s\"", line);
}

int main(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	char line[32];

	check(devices && devices[0], "find a device");
	context = ibv_open_device(devices[0]);
	check(context, "open the device");
	domain = ibv_alloc_pd(context);
	completions = ibv_create_cq(context, 16, NULL, NULL, 0);
	check(completions, "create the CQ");
	sem_init(&qp_created, 0, 0);
	while (fgets(line, sizeof(line), stdin)) {
		run_command(text_trim(line));
		printf("%s: %u\n", line, last_qp->qp_num);
		fflush(stdout);
	}
	return 0;
}
