/*
 * Draws which process's queue is in each of a GPU's hardware queue slots, as read from the driver's
 * `hqds` file. Each XCC (compute die) has a line, on which the slots are grouped by pipe. A slot
 * shows its process's letter from the Runlist panel, and a line above the slots names the queues
 * that have packets waiting. panels/hardware.h declares the functions.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "panels/hardware.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"

#define LABEL_CELLS 7
/* The line of waiting work comes first, then the pipes and the queue numbers. */
#define HEADING_ROWS 3
/* A slot that is this wide shows the queue's id after the letter. */
#define CELLS_WITH_QUEUE_ID 4
#define WIDEST_CELL 5
/* This much of the line of waiting work is kept for the count of queues that do not fit. */
#define MORE_CELLS 10

/* Counts the slots from index @first on that are on the same XCC as that one. */
static size_t count_xcc_slots(const struct gpu *gpu, size_t first)
{
	size_t end = first;

	while (end < gpu->slot_count && gpu->slots[end].xcc == gpu->slots[first].xcc)
		end++;
	return end - first;
}

static int count_xccs(const struct gpu_row *gpus)
{
	size_t count;
	const struct gpu_row *members = gpu_rows_members(gpus, &count);
	int xccs = 0;

	for_each(member, members, count)
		for (size_t at = 0; at < member->gpu.slot_count;
		     at += count_xcc_slots(&member->gpu, at))
			xccs++;
	return xccs;
}

static struct strbuf format_oversubscription(const struct gpu_row *gpus)
{
	size_t count;
	const struct gpu_row *members = gpu_rows_members(gpus, &count);
	struct strbuf line = { 0 };

	for_each(member, members, count) {
		const struct gpu *gpu = &member->gpu;

		if (!gpu->oversubscribed.value)
			continue;
		strbuf_append(&line, "GPU %d is oversubscribed", gpu->index);
		if (gpu->queue_slots.known && gpu->compute_queues.value > gpu->queue_slots.value)
			strbuf_append(&line, ": %" PRId64 " queues take turns in %" PRId64 " slots",
				      gpu->compute_queues.value, gpu->queue_slots.value);
		else if (gpu->process_slots.known &&
			 gpu->processes.value > gpu->process_slots.value)
			strbuf_append(&line,
				      ": %" PRId64 " processes take turns, %" PRId64 " at a time",
				      gpu->processes.value, gpu->process_slots.value);
		strbuf_append(&line, ". ");
	}
	return line;
}

struct height_request slots_measure(const struct gpu_row *gpus, const char *why_none, int width)
{
	if (!gpus)
		return (struct height_request){ 0 };
	int xccs = count_xccs(gpus), top = 1 + (gpus->gpu.oversubscribed.value != 0);

	if (!xccs)
		return (struct height_request){
			.rows[TIER_LEAST] = top,
			.rows[TIER_USEFUL] = top + canvas_wrapped_height(why_none, width - 1),
		};
	return (struct height_request){
		.rows[TIER_LEAST] = top,
		.rows[TIER_USEFUL] = top + HEADING_ROWS + MIN(xccs, 2),
		.rows[TIER_WHOLE] = top + HEADING_ROWS + xccs,
	};
}

static bool starts_pipe(const struct gpu_slot *slots, size_t index)
{
	return !index || slots[index].pipe != slots[index - 1].pipe;
}

static int choose_slot_width(const struct gpu_slot *slots, size_t count, int width)
{
	for (size_t i = 0; i < count; i++)
		width -= starts_pipe(slots, i);
	return MAX(MIN((width - LABEL_CELLS) / MAX((int)count, 1), WIDEST_CELL), 1);
}

static void draw_heading(const struct gpu_slot *slots, size_t count, struct canvas *canvas,
			 struct rect area)
{
	struct pen pipes = pen_at(canvas, area, 1), queues = pen_at(canvas, area, 2);
	int cells = choose_slot_width(slots, count, area.width);
	char text[24];

	pen_field(&queues, STYLE_FAINT, " queue", LABEL_CELLS, false);
	for (size_t i = 0; i < count; i++) {
		if (starts_pipe(slots, i)) {
			pen_repeat(&pipes, STYLE_PLAIN, " ", queues.x - pipes.x);
			pen_format(&pipes, STYLE_FAINT, "%spipe %d", canvas->symbols->divider,
				   slots[i].pipe);
			pen_repeat(&queues, STYLE_FAINT, canvas->symbols->divider, 1);
		}
		pen_field(&queues, STYLE_FAINT,
			  text_format(text, sizeof(text), "%d", slots[i].queue), cells, false);
	}
}

static void draw_slot(const struct gpu_slot *slot, const struct gpu_users *users, int cells,
		      struct pen *pen)
{
	const struct gpu_user *owner = gpu_users_find(users, slot);
	char text[24] = COLUMN_UNKNOWN;

	if (!slot->active) {
		pen_field(pen, STYLE_FAINT, pen->canvas->symbols->meter_empty, cells, false);
		return;
	}
	if (owner)
		text[0] = owner->mark;
	if (owner && slot->queue_id.known && cells >= CELLS_WITH_QUEUE_ID)
		text_append(text, sizeof(text), "%" PRId64, slot->queue_id.value);
	pen_field(pen, owner ? columns_role_style(owner->row->role) : STYLE_WARNING, text, cells,
		  false);
}

static void draw_xcc_line(const struct gpu_slot *slots, size_t count, const struct gpu_users *users,
			  struct pen pen)
{
	int cells = choose_slot_width(slots, count, pen_room(&pen));
	char text[24];

	pen_field(&pen, STYLE_PLAIN, text_format(text, sizeof(text), " XCC %d", slots->xcc),
		  LABEL_CELLS, false);
	for (size_t i = 0; i < count; i++) {
		pen_repeat(&pen, STYLE_FAINT, pen.canvas->symbols->divider, starts_pipe(slots, i));
		draw_slot(&slots[i], users, cells, &pen);
	}
}

/* A queue takes a slot on every XCC. Where its owner is unknown, its place has to identify it. */
static bool holds_same_queue(const struct gpu_slot *one, const struct gpu_slot *other)
{
	if (one->queue_id.known && other->queue_id.known)
		return one->pid.value == other->pid.value &&
		       one->queue_id.value == other->queue_id.value;
	return one->pipe == other->pipe && one->queue == other->queue;
}

struct waiting_queue {
	const struct gpu *gpu;
	/* Of the queue's slots, this one has the most packets waiting. */
	const struct gpu_slot *slot;
};

struct waiting_work {
	struct waiting_queue *queues;
	size_t count;
	int unknown_slots;
};

static void add_waiting_slot(struct waiting_work *work, const struct gpu *gpu,
			     const struct gpu_slot *slot)
{
	work->unknown_slots += slot->active && !slot->backlog_packets.known;
	if (slot->backlog_packets.value <= 0)
		return;
	for_each(queue, work->queues, work->count) {
		if (queue->gpu != gpu || !holds_same_queue(queue->slot, slot))
			continue;
		if (slot->backlog_packets.value > queue->slot->backlog_packets.value)
			queue->slot = slot;
		return;
	}
	*ARRAY_PUSH(work->queues, work->count) = (struct waiting_queue){ gpu, slot };
}

static int compare_backlogs(const void *left, const void *right)
{
	const struct waiting_queue *one = left, *other = right;
	int64_t mine = one->slot->backlog_packets.value,
		theirs = other->slot->backlog_packets.value;

	if (mine != theirs)
		return mine > theirs ? -1 : 1;
	if (one->gpu != other->gpu)
		return one->gpu < other->gpu ? -1 : 1;
	return (one->slot > other->slot) - (one->slot < other->slot);
}

static struct strbuf format_waiting_queue(const struct waiting_queue *queue,
					  const struct gpu_users *users, bool names_gpu)
{
	const struct gpu_slot *slot = queue->slot;
	const struct gpu_user *owner = gpu_users_find(users, slot);
	struct strbuf text = { 0 };

	strbuf_append(&text, "  %" PRId64 " in ", slot->backlog_packets.value);
	if (names_gpu)
		strbuf_append(&text, "GPU %d ", queue->gpu->index);
	strbuf_append(&text, "pipe %d queue %d", slot->pipe, slot->queue);
	if (owner)
		strbuf_append(&text, " (%c)", owner->mark);
	return text;
}

static void draw_waiting_work(const struct gpu_row *gpus, const struct gpu_users *users,
			      struct pen pen)
{
	size_t count, drawn = 0;
	const struct gpu_row *members = gpu_rows_members(gpus, &count);
	struct waiting_work work = { 0 };

	for_each(member, members, count)
		for_each(slot, member->gpu.slots, member->gpu.slot_count)
			add_waiting_slot(&work, &member->gpu, slot);
	array_sort(work.queues, work.count, sizeof(*work.queues), compare_backlogs);
	pen_text(&pen, STYLE_PLAIN, " Packets waiting:");
	if (work.unknown_slots)
		pen_format(&pen, STYLE_WARNING, "  unknown in %d slot%s", work.unknown_slots,
			   work.unknown_slots == 1 ? "" : "s");
	else if (!work.count)
		pen_text(&pen, STYLE_FAINT, "  none");
	for (; drawn < work.count; drawn++) {
		struct strbuf text = format_waiting_queue(&work.queues[drawn], users, count > 1);

		if ((int)strlen(text.text) + (drawn + 1 < work.count ? MORE_CELLS : 0) >
		    pen_room(&pen))
			break;
		pen_text(&pen, STYLE_STRONG, text.text);
	}
	if (drawn < work.count)
		pen_format(&pen, STYLE_FAINT, "  +%zu more", work.count - drawn);
	free(work.queues);
}

static void draw_grid(const struct gpu_row *gpus, const struct gpu_users *users,
		      struct canvas *canvas, struct rect area)
{
	size_t count;
	const struct gpu_row *members = gpu_rows_members(gpus, &count);
	int row = HEADING_ROWS;

	draw_waiting_work(gpus, users, pen_at(canvas, area, 0));
	for_each(member, members, count) {
		const struct gpu *gpu = &member->gpu;

		for (size_t at = 0; at < gpu->slot_count; at += count_xcc_slots(gpu, at)) {
			if (row == HEADING_ROWS)
				draw_heading(gpu->slots, count_xcc_slots(gpu, at), canvas, area);
			draw_xcc_line(gpu->slots + at, count_xcc_slots(gpu, at), users,
				      pen_at(canvas, area, row++));
		}
	}
}

void slots_draw(const struct snapshot *snapshot, const struct gpu_row *gpus,
		const struct gpu_users *users, const char *why_none, struct canvas *canvas,
		struct rect area)
{
	const struct source_status *source = snapshot_source(snapshot, "hqds");
	struct rect body = canvas_inset(area, 0, 1 + gpus->gpu.oversubscribed.value);
	struct pen pen = pen_at(canvas, area, 0),
		   warning = pen_at(canvas, canvas_inset(area, 1, 0), 1);
	int xccs = count_xccs(gpus);

	pen_format(&pen, STYLE_TITLE, " Slots of GPU %s", format_gpu_range(gpus).text);
	if (xccs && source && source->age_ms.known)
		pen_try(&pen, source->state == SOURCE_OK ? STYLE_PLAIN : STYLE_WARNING,
			"  read %s ago", units_stopwatch(source->age_ms.value).text);
	if (xccs && xccs > body.height - HEADING_ROWS)
		pen_try(&pen, STYLE_FAINT, "  %d of %d XCCs fit",
			MAX(body.height - HEADING_ROWS, 0), xccs);
	else if (xccs)
		pen_try(&pen, STYLE_FAINT, "  a letter is a mapped queue, busy or not");
	pen_rule(&pen);
	pen_text(&warning, STYLE_ERROR, format_oversubscription(gpus).text);
	if (xccs)
		draw_grid(gpus, users, canvas, body);
	else
		pen_paragraph(canvas, canvas_inset(body, 1, 0), STYLE_WARNING, why_none);
}
