#include "latency/logs/log_remarks.h"

#include <string.h>

#include "qos/text.h"

#define PICK_HINT "pick the requests with --latency-regex 'THE TEXT BEFORE THE VALUE([0-9.]+)'"

void line_quote_append(const struct line_quote *quote, char *text, size_t size)
{
	text_append(text, size, "line %zu '%.*s%s'", quote->number, QUOTED_BYTES, quote->start,
		    strlen(quote->start) > QUOTED_BYTES ? "..." : "");
}

void log_remarks_note(struct log_remarks *remarks, const struct log_line_values *values,
		      const struct line_quote *quote)
{
	remarks->has_sure_request |= !values->may_be_no_request;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (!values->ms[metric].known)
			continue;
		if (!remarks->first_lines[metric].number) {
			remarks->first_lines[metric] = *quote;
			remarks->subjects[metric] = values->subjects[metric];
		} else if (!remarks->other_kind.number &&
			   remarks->subjects[metric] != values->subjects[metric]) {
			remarks->other_kind = *quote;
			remarks->mixed_metric = metric;
		}
		if (!values->is_unit_assumed[metric])
			continue;
		remarks->is_unit_unlikely |= values->ms[metric].value < 1;
		if (!remarks->without_unit.number) {
			remarks->without_unit = *quote;
			remarks->metric_without_unit = metric;
		}
	}
}

static void append_unit_remark(const struct log_remarks *remarks, char *text, size_t size)
{
	const char *metric = enum_word(&metric_names, remarks->metric_without_unit);
	const char *name = remarks->metric_without_unit == METRIC_REQUEST ? "latency" : metric;

	text_append(text, size, "; ");
	line_quote_append(&remarks->without_unit, text, size);
	text_append(text, size, " states no unit, so ms is assumed%s; ",
		    remarks->is_unit_unlikely ? ", though values below 1 suggest seconds" : "");
	if (remarks->has_regex) {
		text_append(text, size, "start the --latency-regex with '%s_ms:' or '%s_s:'",
			    metric, metric);
		return;
	}
	text_append(text, size, "head the numbers with '%s (ms)' or '%s (s)'", name, name);
	/* A regex sees no headings, so it would pool the numbers of several metrics. */
	for (enum metric other = 0; other < METRIC_COUNT; other++)
		if (other != remarks->metric_without_unit && remarks->first_lines[other].number)
			return;
	text_append(text, size, ", or use --latency-regex '%s_s:^([0-9.]+)$'", metric);
}

void log_remarks_append(const struct log_remarks *remarks, bool is_mostly_bad, char *text,
			size_t size)
{
	const struct line_quote *first_request = &remarks->first_lines[METRIC_REQUEST];

	if (remarks->other_kind.number) {
		text_append(text, size, "; lines of several kinds are counted together, such as ");
		line_quote_append(&remarks->first_lines[remarks->mixed_metric], text, size);
		text_append(text, size, " and ");
		line_quote_append(&remarks->other_kind, text, size);
		text_append(text, size, "; " PICK_HINT);
	} else if (first_request->number && !remarks->has_sure_request && is_mostly_bad) {
		text_append(text, size, "; ");
		line_quote_append(first_request, text, size);
		text_append(text, size, " is counted, but may not be a request; " PICK_HINT);
	}
	if (remarks->without_unit.number)
		append_unit_remark(remarks, text, size);
}
