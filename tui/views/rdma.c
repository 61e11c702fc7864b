/*
 * The RDMA view: the ports, the counters that are rising on them, the number of queue pairs (QPs)
 * in each state, and a list of the QPs of each job and process. The keys move in that list.
 * views/views.h declares the view, and the table in views/views.c lists it.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "keys/browse_keys.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/qp_rows.h"

#define USEFUL_PORTS 8
#define USEFUL_QPS 6
#define USEFUL_COUNTERS 2
#define MOST_COUNTERS 8

struct rdma_view_state {
	struct list ports, qps;
	struct qp_rows qp_rows;
};

static void *create_rdma_state(void)
{
	struct rdma_view_state *state = memory_alloc(1, sizeof(*state));

	state->ports.table = &port_columns;
	state->qps.table = &qp_owner_columns;
	return state;
}

static void destroy_rdma_state(void *context)
{
	struct rdma_view_state *state = context;

	list_release(&state->ports);
	list_release(&state->qps);
	qp_rows_release(&state->qp_rows);
	free(state);
}

/* Ports that are down come first, because not all ports may fit. */
static void update_rdma_view(const struct console *console, void *context)
{
	const struct rdma *rdma = &console->snapshot->rdma;
	struct rdma_view_state *state = context;

	list_clear(&state->ports);
	for (int is_active = 0; is_active <= 1; is_active++)
		for_each(port, rdma->ports, rdma->port_count)
			if (text_equal(port->state, "ACTIVE") == is_active)
				list_add(&state->ports, port,
					 (struct list_id){ .major = (int64_t)state->ports.all_count,
							   .minor = 0 });
	list_arrange(&state->ports);
	qp_rows_build(&state->qp_rows, &console->rows, &state->qps);
}

static struct list *get_list(void *state)
{
	return &((struct rdma_view_state *)state)->qps;
}

static const struct process_row *get_target_process(const struct console *console, void *state)
{
	const struct list_row *row = list_selected(get_list(state));

	(void)console;
	return row ? ((const struct qp_row *)row->item)->sum->row : NULL;
}

static const char *get_enter_label(void *state)
{
	const struct list_row *row = list_selected(get_list(state));

	if (!row || !row->is_group)
		return NULL;
	return row->is_unfolded ? "Fold" : "QPs";
}

static struct height_request measure_ports(const struct console *console, int width)
{
	const struct rdma_view_state *state = console_view_state(console);

	(void)width;
	return panels_measure_list(&state->ports, USEFUL_PORTS);
}

static void draw_ports(struct console *console, struct canvas *canvas, struct rect area)
{
	struct rdma_view_state *state = console_view_state(console);

	list_draw(&state->ports, canvas, area, false, "No RDMA port is known.");
}

/* An unknown counter may be an error, so it is listed before those that rise in normal use. */
enum counter_rank {
	RANK_QUIET,
	RANK_NORMAL,
	RANK_UNKNOWN,
	RANK_WARNING,
	RANK_ALARM
};

static enum counter_rank rank_counter(const struct rdma_counter *counter)
{
	if (counter->severity == SEVERITY_INFO)
		return counter->kind == COUNTER_OTHER ? RANK_UNKNOWN : RANK_NORMAL;
	if (counter->severity == SEVERITY_WARNING)
		return RANK_WARNING;
	return counter->severity == SEVERITY_ALARM ? RANK_ALARM : RANK_QUIET;
}

static int count_rising_counters(const struct rdma *rdma, enum counter_rank least)
{
	int count = 0;

	for_each(port, rdma->ports, rdma->port_count)
		for_each(counter, port->counters, port->counter_count)
			count += rank_counter(counter) >= least;
	return count;
}

/* Counters that rise in normal use, such as congestion, get only spare rows. */
static struct height_request measure_rising_counters(const struct console *console, int width)
{
	int serious = count_rising_counters(&console->snapshot->rdma, RANK_UNKNOWN);
	int all = count_rising_counters(&console->snapshot->rdma, RANK_NORMAL);

	(void)width;
	return (struct height_request){
		.rows[TIER_LEAST] = serious > 0,
		.rows[TIER_USEFUL] = MIN(serious, USEFUL_COUNTERS),
		.rows[TIER_ROOMY] = MIN(all, MOST_COUNTERS),
	};
}

static void draw_counter(struct pen *pen, const struct rdma_port *port,
			 const struct rdma_counter *counter)
{
	pen_format(pen, columns_severity_style(counter->severity), " %-7s %s %s",
		   enum_word(&counter_severity_names, counter->severity),
		   format_port_name(port->device, port->port).text,
		   format_or_unknown(counter->name));
	if (counter->per_s.known && counter->per_s.value > 0)
		pen_format(pen, STYLE_STRONG, " %s/s", units_count(counter->per_s.value).text);
	else
		pen_text(pen, STYLE_PLAIN, " rose");
	pen_try(pen, STYLE_PLAIN, ": %s", columns_counter_meaning(counter->kind));
}

static void draw_rising_counters(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct rdma *rdma = &console->snapshot->rdma;
	int left_out = count_rising_counters(rdma, RANK_NORMAL) - area.height, row = 0;

	for (unsigned rank = RANK_ALARM; rank > RANK_QUIET; rank--) {
		for_each(port, rdma->ports, rdma->port_count) {
			for_each(counter, port->counters, port->counter_count) {
				if (rank_counter(counter) != rank || row == area.height)
					continue;
				struct pen pen = pen_at(canvas, area, row++);

				if (row == area.height && left_out > 0)
					pen_try_right(&pen, STYLE_FAINT, " +%d more", left_out);
				draw_counter(&pen, port, counter);
			}
		}
	}
}

static struct strbuf format_state_counts(const struct snapshot *snapshot)
{
	const struct source_status *source = snapshot_source(snapshot, "qps");
	struct strbuf line = { 0 };

	for_each(tally, snapshot->rdma.tallies, snapshot->rdma.tally_count)
		if (tally->peak || tally->state == QP_RTS || tally->state == QP_ERR)
			strbuf_append(&line, "%s %" PRId64 " (peak %" PRId64 ")  ",
				      format_or_unknown(enum_word(&qp_state_names, tally->state)),
				      tally->count, tally->peak);
	if (!line.text[0])
		line = strbuf_format(COLUMN_UNKNOWN);
	else if (source && source->age_ms.known)
		strbuf_append(&line, "read %s ago", units_stopwatch(source->age_ms.value).text);
	return line;
}

#define STATE_COUNTS_TITLE " QPs  "
#define STATE_COUNTS_INDENT ((int)sizeof(STATE_COUNTS_TITLE) - 1)

static struct height_request measure_state_counts(const struct console *console, int width)
{
	return (struct height_request){
		.rows[TIER_LEAST] = 1,
		.rows[TIER_USEFUL] = canvas_wrapped_height(
			format_state_counts(console->snapshot).text, width - STATE_COUNTS_INDENT),
	};
}

static void draw_state_counts(struct console *console, struct canvas *canvas, struct rect area)
{
	struct pen pen = pen_at(canvas, area, 0);

	pen_text(&pen, STYLE_TITLE, STATE_COUNTS_TITLE);
	pen_paragraph(canvas, canvas_inset(area, STATE_COUNTS_INDENT, 0), STYLE_PLAIN,
		      format_state_counts(console->snapshot).text);
}

static struct height_request measure_qps(const struct console *console, int width)
{
	(void)width;
	return panels_measure_list(console_list(console), USEFUL_QPS);
}

static void draw_qps(struct console *console, struct canvas *canvas, struct rect area)
{
	list_draw(console_list(console), canvas, area, true,
		  console->rows.knows_qps ? "No QPs are visible." : "The QPs are unknown.");
}

/*
 * Sets @line to why QPs could not be read, or else to the kinds that we can never see. Returns its
 * style.
 */
static enum style format_missing_qps(const struct snapshot *snapshot, struct strbuf *line)
{
	const struct source_status *ports = snapshot_source(snapshot, "rdma");
	const struct source_status *qps = snapshot_source(snapshot, "qps");
	const struct source_status *source = ports && ports->reason ? ports : qps;

	if (source && source->reason) {
		*line = format_source(source);
		return source->state == SOURCE_OK ? STYLE_FAINT : STYLE_WARNING;
	}
	*line = strbuf_format(
		"Invisible: DEVX QPs (UCX), and NICs moved to other network namespaces.");
	return STYLE_FAINT;
}

static struct height_request measure_missing_qps(const struct console *console, int width)
{
	struct strbuf line;
	bool is_serious = format_missing_qps(console->snapshot, &line) == STYLE_WARNING;
	int rows = canvas_wrapped_height(line.text, width - 1);

	return (struct height_request){
		.rows[TIER_LEAST] = 1,
		.rows[TIER_USEFUL] = is_serious ? rows : 1,
		.rows[TIER_WHOLE] = rows,
	};
}

static void draw_missing_qps(struct console *console, struct canvas *canvas, struct rect area)
{
	struct strbuf line;
	enum style style = format_missing_qps(console->snapshot, &line);

	pen_paragraph(canvas, canvas_inset(area, 1, 0), style, line.text);
}

static const struct panel ports_panel = { .measure = measure_ports,
					  .draw = draw_ports,
					  .priority = 6 };
static const struct panel rising_panel = { .measure = measure_rising_counters,
					   .draw = draw_rising_counters,
					   .priority = 5 };
static const struct panel state_counts_panel = { .measure = measure_state_counts,
						 .draw = draw_state_counts,
						 .priority = 4 };
static const struct panel qps_panel = {
	.measure = measure_qps, .draw = draw_qps, .priority = 7, .fills = true
};
static const struct panel missing_qps_panel = { .measure = measure_missing_qps,
						.draw = draw_missing_qps,
						.priority = 2 };

static const struct panel *const panels[] = {
	&header_panel,	      &ports_panel,	  &rising_panel, &state_counts_panel, &qps_panel,
	&waiting_peers_panel, &missing_qps_panel, &events_panel, &key_bar_panel,      NULL,
};

const struct view rdma_view = {
	.name = "RDMA",
	.details = DETAIL_PORTS,
	.panels = panels,
	.is_on_tab = true,
	.create = create_rdma_state,
	.destroy = destroy_rdma_state,
	.update = update_rdma_view,
	.list = get_list,
	.target = get_target_process,
	.enter = browse_toggle_group,
	.enter_label = get_enter_label,
};
