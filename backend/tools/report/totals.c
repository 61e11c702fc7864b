#include "tools/report/totals.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/timestamp.h"
#include "qos/limits.h"
#include "qos/text.h"

#define SEVERAL_HOSTS "(several hosts)"

static void extend_range(struct report *report, int64_t from_ms, int64_t to_ms)
{
	report->from_ms =
		known_int(report->from_ms.known ? MIN(report->from_ms.value, from_ms) : from_ms);
	report->to_ms = known_int(report->to_ms.known ? MAX(report->to_ms.value, to_ms) : to_ms);
}

/* The sums of several nodes' joined files must not pass for those of the first node. */
static void note_host(struct report_totals *totals, const char *host)
{
	struct report *report = &totals->report;

	if (!report->host)
		report->host = arena_text(&totals->arena, host);
	else if (host && !text_equal(host, report->host))
		report->host = SEVERAL_HOSTS;
}

void totals_add_summary(struct report_totals *totals, const struct summary *summary)
{
	struct report *report = &totals->report;
	int64_t from_ms = MAX(summary->time_ms - summary->duration_ms, totals->request->since_ms);
	int64_t to_ms = MIN(summary->time_ms, totals->request->until_ms);

	if (to_ms < from_ms || (to_ms == from_ms && summary->duration_ms))
		return;
	double share =
		summary->duration_ms ? (double)(to_ms - from_ms) / (double)summary->duration_ms : 1;

	extend_range(report, from_ms, to_ms);
	totals_add_ms(&report->covered_seconds, (double)(to_ms - from_ms));
	report->simulated |= summary->simulated;
	note_host(totals, summary->host);
	service_totals_add(totals, summary, share);
	job_totals_add(totals, summary, share);
}

/* A missed SLO is left out, since the services have those, and a hold's warning is no news later.
 */
static bool is_listed_as_alarm(const struct event *event)
{
	if (!event->kind || text_equal(event->kind, "slo-breach") ||
	    text_equal(event->kind, "expiring"))
		return false;
	return event->level != EVENT_INFO || text_equal(event->kind, EVENT_VERDICT);
}

static struct report_alarm *find_or_add_alarm(struct report_totals *totals, const char *kind)
{
	struct report *report = &totals->report;

	for_each(alarm, report->alarms, report->alarm_count)
		if (text_equal(alarm->kind, kind) || text_equal(alarm->kind, REPORT_OTHERS))
			return alarm;
	struct report_alarm *added =
		ARENA_PUSH(&totals->arena, report->alarms, report->alarm_count);

	added->kind = report->alarm_count > LIMIT_REPORT_DETAILS ? REPORT_OTHERS
								 : arena_text(&totals->arena, kind);
	added->latest = arena_array(&totals->arena, REPORT_ALARM_EXAMPLES, sizeof(struct event));
	return added;
}

/* The texts are on the heap, since the arena would keep every one that was replaced. */
static void add_alarm(struct report_totals *totals, const struct event *event)
{
	struct report_alarm *alarm = find_or_add_alarm(totals, event->kind);

	alarm->count++;
	if (alarm->latest_count == REPORT_ALARM_EXAMPLES) {
		free((char *)alarm->latest[0].text);
		memmove(alarm->latest, alarm->latest + 1,
			--alarm->latest_count * sizeof(struct event));
	}
	struct event *kept = &alarm->latest[alarm->latest_count++];

	*kept = *event;
	kept->kind = alarm->kind;
	kept->text = memory_copy_text(event->text ? event->text : "");
}

void totals_add_event(struct report_totals *totals, const struct event *event)
{
	const struct report_request *request = totals->request;

	if (event->time_ms < request->since_ms || event->time_ms > request->until_ms)
		return;
	if (is_listed_as_alarm(event))
		add_alarm(totals, event);
	if (request->handle_event)
		request->handle_event(request->context, event);
}

static void keep_item(void *item)
{
	(void)item;
}

void totals_clear_tree(void **tree)
{
	tdestroy(*tree, keep_item);
	*tree = NULL;
}

void totals_finish(struct report_totals *totals)
{
	struct report *report = &totals->report;

	report->schema = SNAPSHOT_SCHEMA;
	report->covered_seconds.known = true;
	if (report->from_ms.known) {
		report->from =
			arena_text(&totals->arena, timestamp_format(report->from_ms.value).text);
		report->to = arena_text(&totals->arena, timestamp_format(report->to_ms.value).text);
	}
	service_totals_finish(totals);
	job_totals_finish(totals);
}

void report_free(struct report *report)
{
	struct report_totals *totals = CONTAINER_OF(report, struct report_totals, report);

	for_each(alarm, report->alarms, report->alarm_count)
		for_each(event, alarm->latest, alarm->latest_count)
			free((char *)event->text);
	arena_clear(&totals->arena);
	free(totals);
}
