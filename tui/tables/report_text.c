#include "tables/report_text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "tables/format.h"
#include "widgets/canvas.h"

/* The text is for reading at a glance, so it has only this many; the JSON has more. */
#define SHOWN_MISSES 5
#define SHOWN_JOBS 20
#define NAME_CELLS 34
#define USER_CELLS 10

/* A report mixes seconds with hours, so "2:30" could be read either way, and each has its unit. */
static struct quantity format_seconds(struct opt_real seconds)
{
	struct quantity result = { "?" };
	long long whole = llround(fmin(seconds.value, 1e12));

	if (!seconds.known)
		return result;
	if (whole < 60)
		text_format(result.text, sizeof(result.text), "%.*f s",
			    seconds.value > 0 && seconds.value < 10, seconds.value);
	else if (whole < 3600)
		text_format(result.text, sizeof(result.text), "%lldm%02llds", whole / 60,
			    whole % 60);
	else
		text_format(result.text, sizeof(result.text), "%lldh%02lldm", whole / 3600,
			    whole / 60 % 60);
	return result;
}

/* The value is rounded down, so that an SLO with even one miss never reads as 100%. */
static struct quantity format_attainment(struct opt_real percent)
{
	struct quantity result = { "?" };

	if (percent.known)
		text_format(result.text, sizeof(result.text), "%.2f%%",
			    floor(percent.value * 100 + 1e-6) / 100);
	return result;
}

static struct strbuf format_moment(int64_t time_ms)
{
	return strbuf_format("%s %s", format_date(time_ms).text, format_clock(time_ms).text);
}

static struct strbuf format_period(int64_t from_ms, int64_t to_ms)
{
	bool is_one_day = text_equal(format_date(from_ms).text, format_date(to_ms).text);

	return strbuf_format("%s to %s", format_moment(from_ms).text,
			     is_one_day ? format_clock(to_ms).text : format_moment(to_ms).text);
}

/* A name is never cut, since its end may be what tells it apart. */
static void print_padded(FILE *out, const char *text, int cells)
{
	fprintf(out, "%s%*s ", text, MAX(cells - canvas_text_width(text), 0), "");
}

static size_t count_longer_misses(const struct report_service *service,
				  const struct report_miss *miss)
{
	size_t count = 0;

	for_each(other, service->misses, service->miss_count)
		count +=
			other->missed_seconds.value > miss->missed_seconds.value ||
			(other->missed_seconds.value == miss->missed_seconds.value && other < miss);
	return count;
}

static void print_service(const struct report_service *service, FILE *out)
{
	print_padded(out, service->name, NAME_CELLS);
	if (!service->objective_count && !service->measured_seconds.known) {
		fprintf(out, "%10s\n", "no SLO");
		return;
	}
	fprintf(out, "%10s %10s %10s\n", format_attainment(service->attainment_percent).text,
		format_seconds(service->missed_seconds).text,
		format_seconds(service->measured_seconds).text);
	for_each(objective, service->objectives, service->objective_count)
		fprintf(out, "  %s:%s of %s: %s, at worst %s\n",
			enum_word(&metric_names, objective->metric),
			format_or_unknown(objective->objective),
			format_or_unknown(objective->source),
			format_attainment(objective->attainment_percent).text,
			format_latency(objective->worst_ms).text);
	for_each(miss, service->misses, service->miss_count)
		if (count_longer_misses(service, miss) < SHOWN_MISSES)
			fprintf(out, "  missed for %s, from %s\n",
				format_seconds(miss->missed_seconds).text,
				format_period(miss->from_ms, miss->to_ms).text);
	if (service->miss_total > SHOWN_MISSES)
		fprintf(out, "  and %" PRId64 " more, none of them longer\n",
			service->miss_total - SHOWN_MISSES);
}

static void print_services(const struct report *report, FILE *out)
{
	if (!report->service_count) {
		fputs("\nNo service or latency source was seen.\n", out);
		return;
	}
	fprintf(out, "\n%-*s %10s %10s %10s\n", NAME_CELLS, "SERVICE", "ATTAINMENT", "MISSED",
		"MEASURED");
	for_each(service, report->services, report->service_count)
		print_service(service, out);
}

static void print_job(const struct report_job *job, FILE *out)
{
	print_padded(out, strbuf_format("%s %s", job->job, job->name ? job->name : "").text,
		     NAME_CELLS);
	print_padded(out, format_or_unknown(job->user), USER_CELLS);
	fprintf(out, "%10s %10s\n", format_seconds(job->held_seconds).text,
		format_seconds(job->governed_seconds).text);
	for_each(hold, job->holds, job->hold_count) {
		fprintf(out, "  held for %s by ", format_seconds(hold->held_seconds).text);
		if (text_equal(hold->kind, "governor"))
			fputs("the governor\n", out);
		else
			fprintf(out, "%s (%s)\n", format_or_unknown(hold->by),
				format_or_unknown(hold->kind));
	}
}

static void print_jobs_and_users(const struct report *report, FILE *out)
{
	if (!report->job_count) {
		fputs("\nNo job was held or governed.\n", out);
		return;
	}
	fprintf(out, "\n%-*s %-*s %10s %10s\n", NAME_CELLS, "JOB", USER_CELLS, "USER", "HELD",
		"GOVERNED");
	for_each(job, report->jobs, MIN(report->job_count, SHOWN_JOBS))
		print_job(job, out);
	if (report->job_count > SHOWN_JOBS)
		fprintf(out, "and %zu more, none of them held longer; --json lists all\n",
			report->job_count - SHOWN_JOBS);
	fprintf(out, "\n%-*s %10s %10s %10s\n", NAME_CELLS, "USER", "JOBS", "HELD", "GOVERNED");
	for_each(user, report->users, report->user_count) {
		print_padded(out, format_or_unknown(user->user), NAME_CELLS);
		fprintf(out, "%10d %10s %10s\n", user->jobs,
			format_seconds(user->held_seconds).text,
			format_seconds(user->governed_seconds).text);
	}
}

static void print_latest(const struct report_alarm *alarm, const char *title, FILE *out)
{
	fprintf(out, "%s: %" PRId64, title, alarm->count);
	if ((size_t)alarm->count > alarm->latest_count)
		fprintf(out, ", of which these are the last; --json lists all");
	fputc('\n', out);
	for_each(event, alarm->latest, alarm->latest_count)
		fprintf(out, "  %s  %s\n", format_moment(event->time_ms).text, event->text);
}

static void print_verdicts_and_alarms(const struct report *report, FILE *out)
{
	bool has_alarms = false;

	for_each(alarm, report->alarms, report->alarm_count)
		if (text_equal(alarm->kind, EVENT_VERDICT))
			print_latest(alarm, "\nVERDICTS", out);
	for_each(alarm, report->alarms, report->alarm_count) {
		if (text_equal(alarm->kind, EVENT_VERDICT))
			continue;
		fputs(has_alarms ? "" : "\nALARMS\n", out);
		print_latest(alarm, alarm->kind, out);
		has_alarms = true;
	}
	fputs(has_alarms ? "" : "\nThere were no alarms.\n", out);
}

void report_text_print(const struct report *report, FILE *out)
{
	if (!report->from_ms.known) {
		fputs("Nothing was recorded in that period.\n", out);
		return;
	}
	fprintf(out, "%s%s, %s (%s recorded)\n", report->simulated ? "SIMULATED " : "",
		report->host ? report->host : "Unknown host",
		format_period(report->from_ms.value, report->to_ms.value).text,
		format_seconds(report->covered_seconds).text);
	print_services(report, out);
	print_jobs_and_users(report, out);
	print_verdicts_and_alarms(report, out);
}
