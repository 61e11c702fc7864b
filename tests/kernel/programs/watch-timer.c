/*
 * watch-timer MODE SECONDS: prints the percentage of one core that it takes to watch 8 processes of
 * 4 queues, for the benchmarks. MODE is one of:
 *   watchers   the governor's own queue watchers
 *   threads    a bare loop for each process, which does the same reads and sleeps
 *   loop       one bare loop for all of them, in which one blocked read would stall every process
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/procfs.h"
#include "base/thread.h"
#include "control/activity/queue_watcher.h"
#include "qos/memory.h"
#include "qos/text.h"

#define SERVICES 8
#define QUEUES 4
/* AMD's runtime gives each queue a page, with its write and read index in these words. */
#define WRITE_WORD 7
#define READ_WORD 16

struct service {
	struct process_id id;
	int memory_fd;
	struct queue_watcher *watcher;
	int changes;
};

static volatile uint64_t pages[QUEUES][512];
static struct service services[SERVICES];
static size_t services_per_loop;

/* Serves a request of 20 ms every 60 ms, until its parent ends. */
static void serve_requests(void)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (size_t turn = 0;; turn++) {
		pages[turn % QUEUES][WRITE_WORD]++;
		usleep(20000);
		pages[turn % QUEUES][READ_WORD]++;
		usleep(40000);
	}
}

static void start_service(int root_fd, struct service *service)
{
	struct procfs_stat stat;
	pid_t pid = fork();

	if (!pid)
		serve_requests();
	service->memory_fd = files_open(root_fd, "proc/%d/mem", pid);
	if (service->memory_fd < 0 || !procfs_read_stat(root_fd, pid, &stat))
		err(1, "starting a service");
	service->id = stat.id;
}

static void *run_bare_loop(void *first)
{
	uint64_t words[READ_WORD - WRITE_WORD + 1];

	for (;;) {
		for_each(service, (struct service *)first, services_per_loop)
			for (size_t i = 0; i < QUEUES; i++)
				if (pread(service->memory_fd, words, sizeof(words),
					  (off_t)&pages[i][WRITE_WORD]) < 0)
					err(1, "reading a service");
		int64_t next_ns = (clock_now_ns(&system_clock) / QUEUE_POLL_NS + 1) * QUEUE_POLL_NS;

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ next_ns / NS_PER_S, next_ns % NS_PER_S }, NULL);
	}
	return NULL;
}

static void count_change(void *context)
{
	struct service *service = context;

	service->changes +=
		queue_watcher_get_report(service->watcher).findings.state == QUEUES_BUSY;
}

static void start_watcher(struct loop *loop, int root_fd, struct service *service)
{
	struct watched_queue queues[QUEUES];

	for (size_t i = 0; i < QUEUES; i++)
		queues[i] = (struct watched_queue){
			service->id,
			.read_address = (int64_t)&pages[i][READ_WORD],
			.write_address = (int64_t)&pages[i][WRITE_WORD],
		};
	service->watcher = memory_require(queue_watcher_new(loop, root_fd, count_change, service));
	queue_watcher_set_queues(service->watcher, queues, QUEUES);
}

int main(int argc, char **argv)
{
	int root_fd = open("/", O_RDONLY | O_DIRECTORY);
	struct loop *loop = loop_new(&system_clock);
	int64_t seconds;

	if (argc != 3 || !text_to_int(argv[2], 1, 3600, &seconds))
		errx(2, "usage: watch-timer watchers|threads|loop SECONDS");
	bool is_bare = !text_equal(argv[1], "watchers");

	for_each(service, services, SERVICES)
		start_service(root_fd, service);
	services_per_loop = text_equal(argv[1], "loop") ? SERVICES : 1;
	for (size_t i = 0; i < SERVICES; i += services_per_loop) {
		if (is_bare)
			thread_start("bare", run_bare_loop, &services[i]);
		else
			start_watcher(loop, root_fd, &services[i]);
	}
	int64_t end_ns = clock_now_ns(&system_clock) + seconds * NS_PER_S;
	clock_t began = clock();

	while (clock_now_ns(&system_clock) < end_ns)
		loop_run_once(loop, end_ns);
	for_each(service, services, SERVICES)
		if (!is_bare && !service->changes)
			errx(1, "a watcher saw no request");
	printf("%.2f\n", 100 * (double)(clock() - began) / CLOCKS_PER_SEC / (double)seconds);
	return 0;
}
