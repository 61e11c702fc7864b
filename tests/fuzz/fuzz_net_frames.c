/* The input is all that gputop-qos-net answers, as if a server had taken it over. */
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz.h"
#include "latency/scrape/fetcher.h"

__typeof__(net_helper_start) __wrap_net_helper_start;
__typeof__(net_helper_stop) __wrap_net_helper_stop;

static const uint8_t *answer;
static size_t answer_size;
static int helpers_end;

bool __wrap_net_helper_start(struct net_helper *helper, const char *mode, int passed_fd,
			     struct error *error)
{
	int pair[2];

	(void)mode, (void)passed_fd, (void)error;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair) != 0)
		abort();
	helpers_end = pair[1];
	send(helpers_end, answer, answer_size, 0);
	shutdown(helpers_end, SHUT_WR);
	*helper = (struct net_helper){ .pid = -1, .fd = pair[0] };
	return true;
}

void __wrap_net_helper_stop(struct net_helper *helper, struct error *ending)
{
	if (!helper->pid)
		return;
	close(helper->fd);
	close(helpers_end);
	*helper = (struct net_helper){ 0 };
	if (ending)
		error_set(ending, STATUS_FAILED, "it ended");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct error error = { 0 };
	struct known_metrics *known = known_metrics_new(&(struct text_list){ 0 }, &error);
	struct fetcher fetcher = { .url.target = "http://unused.invalid/", .cancel_fd = -1 };
	struct page_parser page;

	answer = bytes;
	answer_size = size;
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
