/*
 * The Ports view, which the c key opens: every RDMA port, with all of its hardware counters folded
 * under it, and the details of the selected port below. views/views.h declares the view, and the
 * table in views/views.c lists it.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "keys/browse_keys.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"

struct ports_view_state {
	struct list list;
	struct counter_row *rows;
	size_t row_count;
};

static void *create_ports_state(void)
{
	struct ports_view_state *state = memory_alloc(1, sizeof(*state));

	state->list.table = &counter_columns;
	return state;
}

static void destroy_ports_state(void *context)
{
	struct ports_view_state *state = context;

	list_release(&state->list);
	free(state->rows);
	free(state);
}

static void add_counters(struct ports_view_state *state, const struct rdma_port *port, int64_t id,
			 enum counter_kind kind)
{
	for_each(counter, port->counters, port->counter_count) {
		if (counter->kind != kind)
			continue;
		state->rows[state->row_count] =
			(struct counter_row){ .port = port, .counter = counter };
		list_add_child(&state->list, &state->rows[state->row_count++],
			       (struct list_id){ .major = id, .minor = counter - port->counters });
	}
}

/*
 * Adds a port and its counters, with the most serious kinds first. The order does not depend on the
 * values, so rows do not move when a counter rises.
 */
static void add_port(struct ports_view_state *state, const struct rdma_port *port, int64_t id)
{
	state->rows[state->row_count] = (struct counter_row){ .port = port, .counter = NULL };
	list_add(&state->list, &state->rows[state->row_count++],
		 (struct list_id){ .major = id, .minor = -1 });
	for (unsigned kind = COUNTER_EXHAUSTED; kind > COUNTER_TRAFFIC; kind--)
		add_counters(state, port, id, kind);
	add_counters(state, port, id, COUNTER_OTHER);
	add_counters(state, port, id, COUNTER_TRAFFIC);
}

/* Selects and unfolds the port with the most severe counter. All ports must still be folded. */
static void open_worst_port(struct list *list, const struct rdma *rdma)
{
	enum counter_severity severity = SEVERITY_NONE;

	for_each(port, rdma->ports, rdma->port_count) {
		const struct rdma_counter *worst = columns_worst_counter(port);

		if (worst && worst->severity > severity) {
			severity = worst->severity;
			list_select(list, (int)(port - rdma->ports));
		}
	}
	list_set_unfolded(list, true);
}

static void update_ports_view(const struct console *console, void *context)
{
	const struct rdma *rdma = &console->snapshot->rdma;
	struct ports_view_state *state = context;
	bool is_new = !state->list.has_chosen;
	size_t count = rdma->port_count;

	for_each(port, rdma->ports, rdma->port_count)
		count += port->counter_count;
	state->rows = memory_resize(state->rows, count, sizeof(*state->rows));
	state->row_count = 0;
	list_clear(&state->list);
	for_each(port, rdma->ports, rdma->port_count)
		add_port(state, port, port - rdma->ports);
	list_arrange(&state->list);
	if (is_new)
		open_worst_port(&state->list, rdma);
}

static struct list *get_list(void *state)
{
	return &((struct ports_view_state *)state)->list;
}

static const char *get_enter_label(void *state)
{
	const struct list_row *row = list_selected(get_list(state));

	if (!row || !row->is_group)
		return NULL;
	return row->is_unfolded ? "Fold" : "Counters";
}

static struct strbuf format_selected_port(const struct console *console)
{
	const struct list_row *row = list_selected(console_list(console));
	struct strbuf line = { 0 };
	struct column_field field;

	if (!row)
		return line;
	const struct rdma_port *port = ((const struct counter_row *)row->item)->port;

	for_each(column, port_columns.columns, port_columns.count) {
		column_get(column, port, &field);
		strbuf_append(&line, "%s %s  ", column->title, field.text);
	}
	if (port->gid_index.known)
		strbuf_append(&line, "INDEX %" PRId64 "  ", port->gid_index.value);
	if (port->mtu_bytes.known)
		strbuf_append(&line, "MTU %" PRId64 "  ", port->mtu_bytes.value);
	if (port->nearest_gpu_count)
		strbuf_append(&line, "GPUS SHARE %s",
			      format_or_unknown(
				      enum_word(&gpu_distance_names, port->nearest_gpus->shares)));
	return line;
}

static struct height_request measure_port_details(const struct console *console, int width)
{
	return (struct height_request){
		.rows[TIER_LEAST] = 1,
		.rows[TIER_USEFUL] =
			canvas_wrapped_height(format_selected_port(console).text, width - 1),
	};
}

static void draw_port_details(struct console *console, struct canvas *canvas, struct rect area)
{
	pen_paragraph(canvas, canvas_inset(area, 1, 0), STYLE_PLAIN,
		      format_selected_port(console).text);
}

static struct height_request measure_counters(const struct console *console, int width)
{
	(void)width;
	return panels_measure_list(console_list(console), 8);
}

static void draw_counters(struct console *console, struct canvas *canvas, struct rect area)
{
	list_draw(console_list(console), canvas, area, true, "No RDMA port is known; i says why.");
}

static const struct panel port_details_panel = { .measure = measure_port_details,
						 .draw = draw_port_details,
						 .priority = 6 };
static const struct panel counters_panel = {
	.measure = measure_counters, .draw = draw_counters, .priority = 7, .fills = true
};

static const struct panel *const panels[] = {
	&header_panel, &counters_panel, &port_details_panel, &events_panel, &key_bar_panel, NULL,
};

const struct view ports_view = {
	.name = "Ports",
	.details = DETAIL_PORTS,
	.panels = panels,
	.create = create_ports_state,
	.destroy = destroy_ports_state,
	.update = update_ports_view,
	.list = get_list,
	.enter = browse_toggle_group,
	.enter_label = get_enter_label,
};
