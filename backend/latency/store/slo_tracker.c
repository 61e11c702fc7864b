#include "latency/store/slo_tracker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"
#include "snapshot/events.h"

#define QUIET_NS (5 * NS_PER_S)
/* A value is capped at this for an event, so that its nanoseconds fit in 64 bits. */
#define LONGEST_MS 1e12

/* What was last announced of one SLO of one series. */
struct slo_announcement {
	char *subject;
	bool is_breached;
	int64_t quiet_until_ns;
};

void slo_tracker_release(struct slo_tracker *tracker)
{
	for_each(last, tracker->announcements, tracker->announcement_count)
		free(last->subject);
	free(tracker->announcements);
	free(tracker->slos);
}

/*
 * If the limit lies inside a server's bucket, the share of requests within it is known only as a
 * range. The SLO is then decided only if both ends of that range agree.
 */
static void evaluate_slo(struct slo_status *status, struct histogram *window)
{
	struct share_bounds share = histogram_share(window, status->limit_ms.value);
	double needed = status->percent.value / 100 - 1e-12;

	status->value_ms = histogram_percentile(window, status->percent.value);
	if (!status->value_ms.known) {
		status->note = window->count ? "the source has no percentiles" : "no samples";
		return;
	}
	if (share.estimate.known)
		status->attainment_percent = known_real(100 * share.estimate.value);
	if (share.least >= needed || share.most < needed)
		status->met = known_bool(share.least >= needed);
	else
		status->note = SLO_NOTE_TOO_FINE;
}

static void evaluate_slos(const struct slo *slos, size_t count, struct histogram *window,
			  struct latency_series *series, struct arena *arena)
{
	for_each(slo, slos, count) {
		if (slo->metric != series->metric)
			continue;
		struct slo_status *status = ARENA_PUSH(arena, series->slos, series->slo_count);

		status->objective = arena_text(arena, slo_format(slo).text);
		status->percent = known_real(slo->percent);
		status->limit_ms = known_real((double)slo->limit_ns / NS_PER_MS);
		evaluate_slo(status, window);
	}
}

/* The gate's source then mixes services that may have different limits, so none applies to it. */
static bool is_gate_split(const struct snapshot *draft)
{
	for_each(service, draft->services, draft->service_count)
		if (service->configured && service->gate_client_count)
			return true;
	return false;
}

void slo_tracker_evaluate(const struct slo_tracker *tracker, struct histogram *window,
			  struct latency_series *series, struct snapshot *draft)
{
	struct text_list objectives = { 0 };
	bool has_service = false;
	struct error ignored;
	struct slo *slos;
	size_t count;

	for_each(service, draft->services, draft->service_count) {
		if (!service_has_source(service, series->source))
			continue;
		has_service = true;
		for_each(objective, service->objectives, service->objective_count)
			*ARRAY_PUSH(objectives.items, objectives.count) = (char *)*objective;
	}
	if (has_service && slo_parse_all(&objectives, &slos, &count, &ignored)) {
		evaluate_slos(slos, count, window, series, draft->arena);
		free(slos);
	} else if (!text_equal(series->source, GATE_SOURCE) || !is_gate_split(draft)) {
		evaluate_slos(tracker->slos, tracker->count, window, series, draft->arena);
	}
	free(objectives.items);
}

void slo_tracker_count_recent(struct latency_series *series, const struct histogram *recent)
{
	for_each(status, series->slos, recent ? series->slo_count : 0) {
		struct opt_real share = histogram_share(recent, status->limit_ms.value).estimate;

		status->recent_requests = known_int(recent->count);
		status->recent_attainment_percent =
			(struct opt_real){ share.known, 100 * share.value };
	}
}

void slo_tracker_use_summary(struct slo_status *status, struct opt_real value_ms)
{
	status->value_ms = value_ms;
	status->met = (struct opt_bool){ value_ms.known, value_ms.value <= status->limit_ms.value };
	status->note = value_ms.known ? NULL : "the source's summary lacks that percentile";
}

static struct slo_announcement *find_or_add_announcement(struct slo_tracker *tracker,
							 const char *subject)
{
	for_each(last, tracker->announcements, tracker->announcement_count)
		if (strcmp(last->subject, subject) == 0)
			return last;
	struct slo_announcement *added =
		ARRAY_PUSH(tracker->announcements, tracker->announcement_count);

	added->subject = memory_copy_text(subject);
	return added;
}

static void announce_change(struct slo_tracker *tracker, const struct latency_series *series,
			    const struct slo_status *status, bool names_service,
			    struct events *events, int64_t now_ns)
{
	char subject[400];
	struct slo_announcement *last = find_or_add_announcement(
		tracker, text_format(subject, sizeof(subject), "%s %s of %s",
				     enum_word(&metric_names, series->metric), status->objective,
				     series->source));
	bool is_breached = !status->met.value;
	int64_t value_ns = (int64_t)(fmin(status->value_ms.value, LONGEST_MS) * NS_PER_MS);

	if (is_breached == last->is_breached || now_ns < last->quiet_until_ns)
		return;
	last->is_breached = is_breached;
	last->quiet_until_ns = now_ns + QUIET_NS;
	if (series->service && !text_after(series->source, GATE_SOURCE_PREFIX) && names_service)
		text_append(subject, sizeof(subject), " (%s)", series->service);
	events_add(events, is_breached ? EVENT_WARNING : EVENT_INFO,
		   is_breached ? "slo-breach" : "slo-recovery", 0, "SLO %s is %s: p%.9g is %s",
		   subject, is_breached ? "missed" : "met again", status->percent.value,
		   units_duration(value_ns).text);
}

void slo_tracker_announce(struct slo_tracker *tracker, const struct snapshot *draft,
			  struct events *events, int64_t now_ns)
{
	for_each(series, draft->latency, draft->latency_count)
		for_each(status, series->slos, series->slo_count)
			if (status->met.known)
				announce_change(tracker, series, status, draft->service_count > 1,
						events, now_ns);
}

const struct slo *slo_tracker_find_unmeasured(const struct slo_tracker *tracker,
					      const struct snapshot *draft)
{
	bool is_measured[METRIC_COUNT] = { 0 };

	for_each(series, draft->latency, draft->latency_count)
		is_measured[series->metric] = true;
	for_each(slo, tracker->slos, tracker->count)
		if (!is_measured[slo->metric])
			return slo;
	return NULL;
}
