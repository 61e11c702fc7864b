#include "hold/log.h"

#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <unistd.h>

#include "holders/explain.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "util/files.h"

/* syslog() blocks while the logger's queue is full, and the job's signals would wait with it. */
static void send_line(int priority, const char *text)
{
	struct sockaddr_un logger = { .sun_family = AF_UNIX, .sun_path = "/dev/log" };
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	char line[2 * EXPLAIN_SIZE];

	text_format(line, sizeof(line), "<%d>gputop-qos[%d]: %s", LOG_DAEMON | priority, getpid(),
		    text);
	if (fd >= 0)
		sendto(fd, line, strlen(line), 0, (struct sockaddr *)&logger, sizeof(logger));
	files_close(&fd);
}

static void log_orphan(const struct claim *claim, pid_t pid, struct hold_outcome outcome)
{
	int64_t held_ms = (clock_now_ns(&system_clock) - claim->since_ns) / NS_PER_MS;
	char why[EXPLAIN_SIZE], text[2 * EXPLAIN_SIZE];

	if (outcome.cause == HOLD_ABANDONED)
		text_format(why, sizeof(why), "process %d, which made it, is gone",
			    claim->claimant);
	else
		explain_outcome(outcome, pid, why);
	text_format(text, sizeof(text), "%s's hold on %d ended after %" PRId64 ".%03d s: %s",
		    claim->terms.who, pid, held_ms / MS_PER_S, (int)(held_ms % MS_PER_S), why);
	send_line(LOG_NOTICE, text);
}

/* Of a job's ranks, the one that knows the cause speaks. */
void log_orphans(const struct claims *claims, pid_t pid, struct hold_outcome outcome)
{
	for_each(claim, claims->slots, HOLD_MAX_CLAIMS) {
		if (claim->connected || !claim->since_ns)
			continue;
		if (claim->phase == CLAIM_ENDED && claim->cause != HOLD_PEER)
			log_orphan(claim, pid, hold_outcome(claim->cause, 0));
		else if (claim->phase == CLAIM_STANDING && outcome.cause)
			log_orphan(claim, pid, outcome);
	}
}

void log_outcome(pid_t pid, struct hold_outcome outcome)
{
	char text[EXPLAIN_SIZE];

	send_line(LOG_WARNING, explain_outcome(outcome, pid, text));
}

void log_repair(pid_t pid)
{
	char text[EXPLAIN_SIZE];

	send_line(LOG_WARNING, text_format(text, sizeof(text),
					   "repaired %d, which was stuck in the driver", pid));
}
