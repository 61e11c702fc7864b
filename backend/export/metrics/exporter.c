/*
 * Passes each metrics page to the helper that serves it (helpers/net/listen.c), and keeps that
 * helper running. qos/exporter.h describes the calls.
 */
#include "qos/exporter.h"

#include <linux/sockios.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "base/files.h"
#include "base/memfd_message.h"
#include "base/net_helper.h"
#include "export/metrics/listen_socket.h"
#include "export/metrics/metrics.h"
#include "qos/clock.h"

/* The pause between two starts of the helper doubles from the first value up to the longest. */
#define FIRST_PAUSE_NS NS_PER_S
#define LONGEST_PAUSE_NS (60 * NS_PER_S)
/* A helper that leaves a page unread for this long is replaced. */
#define HUNG_NS (20 * NS_PER_S)

struct exporter {
	struct listen_socket listener;
	struct child helper;
	int64_t started_ns, pause_ns; /* one start is at least a pause after the last */
	char *page;
	int64_t stale_ns, sent_ns;
	bool is_sent; /* the running helper has been sent `page` */
};

static bool has_unread_page(const struct exporter *exporter)
{
	int bytes = 0;

	return ioctl(exporter->helper.fd, SIOCOUTQ, &bytes) == 0 && bytes > 0;
}

/* A page is sent only once the last was read, so that none pile up behind a helper that hangs. */
static void send_page(struct exporter *exporter)
{
	if (!exporter->helper.pid || !exporter->page || exporter->is_sent ||
	    has_unread_page(exporter))
		return;
	exporter->is_sent =
		memfd_message_send(exporter->helper.fd, exporter->stale_ns, exporter->page);
	exporter->sent_ns = clock_now_ns(&system_clock);
}

static bool start_helper(struct exporter *exporter, struct error *error)
{
	exporter->started_ns = clock_now_ns(&system_clock);
	exporter->is_sent = false;
	return net_helper_start(&exporter->helper, "listen", exporter->listener.fd, error);
}

struct exporter *exporter_open(const char *address, struct error *error)
{
	struct exporter *exporter = memory_alloc(1, sizeof(*exporter));

	exporter->pause_ns = FIRST_PAUSE_NS;
	if (listen_socket_open(&exporter->listener, address, error) &&
	    start_helper(exporter, error))
		return exporter;
	exporter_close(exporter);
	return NULL;
}

void exporter_close(struct exporter *exporter)
{
	if (!exporter)
		return;
	net_helper_stop(&exporter->helper, NULL);
	files_close(&exporter->listener.fd);
	free(exporter->page);
	free(exporter);
}

const char *exporter_url(const struct exporter *exporter)
{
	return exporter->listener.url;
}

void exporter_publish(struct exporter *exporter, const struct snapshot *snapshot, int64_t stale_ns)
{
	free(exporter->page);
	exporter->page = metrics_format_page(snapshot);
	exporter->stale_ns = stale_ns;
	exporter->is_sent = false;
	send_page(exporter);
}

/*
 * Stops a helper that has died or hangs, and then returns false. It only looks at the state of the
 * socket: the helper faces the network, so nothing that it writes is ever read.
 */
static bool check_helper(struct exporter *exporter, int64_t now_ns, struct error *trouble)
{
	if (poll(&(struct pollfd){ exporter->helper.fd, POLLRDHUP, 0 }, 1, 0) > 0) {
		net_helper_stop(&exporter->helper, trouble);
		return false;
	}
	if (!has_unread_page(exporter) || now_ns - exporter->sent_ns < HUNG_NS)
		return true;
	net_helper_stop(&exporter->helper, NULL);
	return error_set(trouble, STATUS_FAILED, NET_PROGRAM " has stopped taking pages");
}

bool exporter_supervise(struct exporter *exporter, struct error *trouble)
{
	int64_t now_ns = clock_now_ns(&system_clock), age_ns = now_ns - exporter->started_ns;
	bool is_ok = !exporter->helper.pid || check_helper(exporter, now_ns, trouble);

	if (!is_ok && age_ns > LONGEST_PAUSE_NS)
		exporter->pause_ns = FIRST_PAUSE_NS;
	if (!exporter->helper.pid && age_ns >= exporter->pause_ns) {
		exporter->pause_ns = MIN(2 * exporter->pause_ns, LONGEST_PAUSE_NS);
		is_ok &= start_helper(exporter, trouble);
	}
	send_page(exporter);
	return is_ok;
}
