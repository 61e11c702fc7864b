/*
 * Fuzzes the fetcher with the replies of a gputop-qos-net that a server has taken over. The input
 * is a run of datagrams, each after its length in two bytes, the low one first.
 */
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz.h"
#include "latency/scrape/fetcher.h"
#include "qos/memory.h"

__typeof__(net_helper_start) __wrap_net_helper_start;
__typeof__(net_helper_stop) __wrap_net_helper_stop;

static const uint8_t *input;
static size_t input_size;
static int helper_fd;

static void send_datagrams(void)
{
	for (size_t at = 0; at + 2 < input_size;) {
		size_t wanted = input[at] | (size_t)input[at + 1] << 8;
		size_t length = MIN(wanted, input_size - at - 2);

		send(helper_fd, input + at + 2, length, 0);
		at += 2 + length;
	}
}

bool __wrap_net_helper_start(struct child *helper, const char *mode, int passed_fd,
			     struct error *error)
{
	int pair[2];

	(void)mode, (void)passed_fd, (void)error;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, pair) != 0)
		abort();
	helper_fd = pair[1];
	send_datagrams();
	shutdown(helper_fd, SHUT_WR);
	*helper = (struct child){ .pid = -1, .fd = pair[0] };
	return true;
}

void __wrap_net_helper_stop(struct child *helper, struct error *ending)
{
	if (!helper->pid)
		return;
	close(helper->fd);
	close(helper_fd);
	*helper = (struct child){ 0 };
	if (ending)
		error_set(ending, STATUS_FAILED, "it ended");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct error error = { 0 };
	struct known_metrics *known = known_metrics_new(&(struct text_list){ 0 }, &error);
	struct fetcher fetcher = { .url.target = "http://unused.invalid/", .cancel_fd = -1 };
	struct page_parser page;

	input = bytes;
	input_size = size;
	page_parser_start(&page, known);
	if (fetcher_get(&fetcher, &page, &error))
		page_parser_finish(&page, &error);
	else
		assert(error.status == STATUS_FAILED);
	assert(page.bytes <= size);
	fuzz_check_clean(error.text);
	fetcher_stop(&fetcher);
	page_parser_release(&page);
	known_metrics_free(known);
	return 0;
}
