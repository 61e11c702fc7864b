#include "tables/plain_text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/rows.h"
#include "widgets/canvas.h"

/* Prints through the locale, so that one without UTF-8 gets '?' for what it cannot show. */
static void print_text(const char *text, FILE *out)
{
	wchar_t glyph;

	while (*text) {
		canvas_next_glyph(&text, &glyph);
		fprintf(out, "%lc", (wint_t)glyph);
	}
}

static void print_line(const char *label, const char *text, FILE *out)
{
	fputs(label, out);
	print_text(text, out);
	fputc('\n', out);
}

/* Returns the column's text for @item, or its title if @item is NULL. */
static const char *get_cell_text(const struct column *column, const void *item,
				 struct column_field *field)
{
	if (!item)
		return column->title;
	column_get(column, item, field);
	return field->text;
}

/* Padding is printed only when more text follows it, so that the last column is not padded. */
static void print_row(const struct column_table *table, const int *widths, const void *item,
		      FILE *out)
{
	struct column_field field;
	int pending_spaces = 0;

	for (size_t i = 0; i < table->count; i++) {
		const char *text = get_cell_text(&table->columns[i], item, &field);
		int padding = widths[i] - canvas_text_width(text);
		bool to_right = table->columns[i].flags & COLUMN_RIGHT;

		fprintf(out, "%*s", pending_spaces + (to_right ? padding : 0), "");
		print_text(text, out);
		pending_spaces = 2 + (to_right ? 0 : padding);
	}
	fputc('\n', out);
}

static void print_table(const struct column_table *table, const void **items, size_t count,
			FILE *out)
{
	int widths[COLUMN_MAX] = { 0 };
	struct column_field field;

	for (size_t i = 0; i < table->count; i++) {
		widths[i] = canvas_text_width(table->columns[i].title);
		for_each(item, items, count) {
			int width =
				canvas_text_width(get_cell_text(&table->columns[i], *item, &field));

			widths[i] = MAX(widths[i], width);
		}
	}
	fputc('\n', out);
	print_row(table, widths, NULL, out);
	for_each(item, items, count)
		print_row(table, widths, *item, out);
}

/* Prints the GPUs and the processes. Each rank has its own line, so that grep finds every PID. */
static void print_tables(const struct rows *rows, FILE *out)
{
	const void **items = memory_alloc(MAX(rows->count, rows->gpu_count), sizeof(void *));
	size_t count = 0;

	for (size_t i = 0; i < rows->gpu_count; i++)
		items[i] = &rows->gpus[i];
	print_table(&gpu_columns, items, rows->gpu_count, out);
	for_each(row, rows->items, rows->count)
		if (row->ranks == 1)
			items[count++] = row;
	print_table(&process_columns, items, count, out);
	free(items);
}

/* Servers count the time per token once for each token, step or request, as they choose. */
static const char *name_samples(const struct latency_series *series)
{
	if (series->metric != METRIC_TPOT)
		return "requests";
	return series->family && text_after(series->family, "llamacpp:") ? "tokens" : "samples";
}

static void print_latency(const struct latency_series *series, FILE *out)
{
	fputs("Latency  ", out);
	print_text(format_or_unknown(series->source), out);
	fprintf(out, " %s  %s  %" PRId64 " %s", enum_word(&metric_names, series->metric),
		format_percentiles(&series->window).text, series->window.count,
		name_samples(series));
	if (series->window.p99_ms.known)
		fprintf(out, "  mean %s", format_latency(series->window.mean_ms).text);
	if (series->in_flight.known)
		fprintf(out, "  %" PRId64 " in flight", series->in_flight.value);
	if (series->bad_lines)
		fprintf(out, "  %" PRId64 " bad lines", series->bad_lines);
	fputc('\n', out);
	for_each(slo, series->slos, series->slo_count)
		fprintf(out, "         %s%s%s\n", format_slo(slo).text, slo->note ? ": " : "",
			slo->note ? slo->note : "");
	if (series->held.count)
		fprintf(out, "         offline running %s  offline held %s\n",
			format_percentiles(&series->running).text,
			format_percentiles(&series->held).text);
}

void plain_text_print(const struct snapshot *snapshot, FILE *out)
{
	struct rows rows = { 0 };

	rows_build(&rows, snapshot);
	fprintf(out, "gputop-qos  %s%s  ", snapshot->simulated ? "SIMULATED  " : "",
		format_clock(snapshot->time_ms).text);
	print_text(format_or_unknown(snapshot->host), out);
	print_line(snapshot->gpu_count ? "  " : "", format_node(snapshot).text, out);
	print_tables(&rows, out);
	fputc('\n', out);
	for_each(series, snapshot->latency, snapshot->latency_count)
		print_latency(series, out);
	if (!snapshot->latency_count)
		print_line("Latency  ", format_no_latency(snapshot), out);
	for_each(port, snapshot->rdma.ports, snapshot->rdma.port_count)
		print_line("RDMA     ", format_port(port).text, out);
	if (rows.knows_qps)
		print_line("RDMA     ", format_qp_counts(&snapshot->rdma).text, out);
	for_each(source, snapshot->sources, snapshot->source_count)
		if (format_source_has_notice(snapshot, source))
			print_line("Source   ", format_source(source).text, out);
	for_each(event, snapshot->events, snapshot->event_count)
		print_line("Event    ", format_or_unknown(event->text), out);
	rows_release(&rows);
}
