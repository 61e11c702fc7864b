/*
 * The MQD view shows one queue's descriptor, in which the firmware saves the queue's state: its
 * decoded fields, what last changed, and a hex dump of its 32-bit words. A GPU keeps one copy for
 * each XCC (compute die), and Tab goes to the next copy. views/views.h declares the view, and the
 * table in views/views.c lists it.
 */
#include <stdlib.h>

#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/queue_rows.h"
#include "widgets/field_grid.h"

#define LINE_WORDS 8
/* The list of changed words is cut at this many rows, and at this many bytes. */
#define LONGEST_CHANGE_ROWS 6
#define LONGEST_CHANGE_BYTES 767

/* This is one row of the hex dump: LINE_WORDS words, starting at index @first. */
struct mqd_word_line {
	const struct mqd_view_state *state;
	size_t first;
};

struct mqd_view_state {
	const struct queue *queue;   /* NULL once the queue has gone */
	size_t xcc;		     /* which copy is shown */
	struct mqd_copy now, before; /* that copy, and what it was before its last change */
	struct mqd_word_line *lines;
	size_t line_count;
	struct list list;
};

static bool has_changed(const struct mqd_view_state *state, size_t word)
{
	return word < state->before.word_count &&
	       state->before.words[word] != state->now.words[word];
}

static const char *get_word_name(const struct mqd_view_state *state, size_t word)
{
	return mqd_copy_word_name(state->queue, &state->now, word);
}

static void get_number(const void *item, struct column_field *field)
{
	column_set_int(field, known_int((int64_t)((const struct mqd_word_line *)item)->first));
	field->style = STYLE_ACCENT;
}

static void set_word(const struct mqd_word_line *line, size_t place, struct column_field *field)
{
	const struct mqd_view_state *state = line->state;
	size_t word = line->first + place;

	if (word >= state->now.word_count) {
		column_set_text(field, "");
		return;
	}
	column_set(field, 0, "%08x", state->now.words[word]);
	field->alias = get_word_name(state, word);
	if (has_changed(state, word))
		field->style = STYLE_BADGE;
	else if (!state->now.words[word])
		field->style = STYLE_FAINT;
}

static void get_names(const void *item, struct column_field *field)
{
	const struct mqd_word_line *line = item;

	column_set_text(field, "");
	field->style = STYLE_FAINT;
	for (size_t word = line->first;
	     word < MIN(line->first + LINE_WORDS, line->state->now.word_count); word++)
		if (get_word_name(line->state, word))
			text_append(field->text, sizeof(field->text), " %zu %s ", word,
				    get_word_name(line->state, word));
}

// clang-format off
/* A getter is not told which column it serves, so each column of words needs one of its own. */
#define WORD_GETTER(place) \
	static void get_word_##place(const void *item, struct column_field *field) \
	{ set_word(item, place, field); }
#define WORD_COLUMN(place) { "", 8, 1, COLUMN_SEARCHED, get_word_##place, .help = "" }

WORD_GETTER(0) WORD_GETTER(1) WORD_GETTER(2) WORD_GETTER(3)
WORD_GETTER(4) WORD_GETTER(5) WORD_GETTER(6) WORD_GETTER(7)

static const struct column columns[] = {
	{ .title = "", .width = 3, .priority = 2, .flags = COLUMN_RIGHT, .get = get_number,
	  .help = "" },
	WORD_COLUMN(0), WORD_COLUMN(1), WORD_COLUMN(2), WORD_COLUMN(3),
	WORD_COLUMN(4), WORD_COLUMN(5), WORD_COLUMN(6), WORD_COLUMN(7),
	{ .title = "", .width = 16, .priority = 0, .flags = COLUMN_ELASTIC, .get = get_names,
	  .help = "" },
};
// clang-format on
static const struct column_table table = { .columns = columns, .count = ARRAY_SIZE(columns) };

static void *create_mqd_state(void)
{
	struct mqd_view_state *state = memory_alloc(1, sizeof(*state));

	state->list = (struct list){ .table = &table, .is_text = true };
	return state;
}

static void destroy_mqd_state(void *context)
{
	struct mqd_view_state *state = context;

	list_release(&state->list);
	free(state->now.words);
	free(state->before.words);
	free(state->lines);
	free(state);
}

static const struct mqd *get_mqd(const struct mqd_view_state *state)
{
	return state->queue ? state->queue->mqd : NULL;
}

static void update_mqd_view(const struct console *console, void *context)
{
	struct mqd_view_state *state = context;

	state->queue = console_inspected_queue(console);
	free(state->now.words);
	free(state->before.words);
	state->now = state->before = (struct mqd_copy){ 0 };
	if (get_mqd(state) && get_mqd(state)->dump_count) {
		state->xcc %= get_mqd(state)->dump_count;
		const struct mqd_dump *dump = &get_mqd(state)->dumps[state->xcc];

		state->now = mqd_copy_parse(state->queue, dump->words);
		state->before = mqd_copy_parse(state->queue, dump->words_before);
	}
	state->line_count = 0;
	for (size_t first = 0; first < state->now.word_count; first += LINE_WORDS)
		*ARRAY_PUSH(state->lines, state->line_count) =
			(struct mqd_word_line){ .state = state, .first = first };
	list_clear(&state->list);
	for_each(line, state->lines, state->line_count)
		list_add(&state->list, line,
			 (struct list_id){ .major = line - state->lines, .minor = 0 });
	list_arrange(&state->list);
}

static struct list *get_list(void *state)
{
	return &((struct mqd_view_state *)state)->list;
}

static void select_next_xcc(void *state)
{
	((struct mqd_view_state *)state)->xcc++;
}

static const char *get_next_xcc_label(void *state)
{
	return get_mqd(state) && get_mqd(state)->dump_count > 1 ? "Next XCC" : NULL;
}

static const struct process_row *get_target_process(const struct console *console, void *state)
{
	(void)state;
	return rows_find(&console->rows, console->inspected);
}

static struct field_grid make_field_grid(const struct mqd_view_state *state)
{
	return (struct field_grid){ .table = &mqd_columns,
				    .item = state->now.words ? &state->now.mqd : get_mqd(state),
				    .before = state->before.words ? &state->before.mqd : NULL };
}

static struct height_request measure_fields(const struct console *console, int width)
{
	const struct mqd_view_state *state = console_view_state(console);
	struct field_grid grid = make_field_grid(state);

	return (struct height_request){
		.rows[TIER_LEAST] = 2,
		.rows[TIER_USEFUL] = get_mqd(state) ? 2 + field_grid_height(&grid, width) : 5,
	};
}

static void draw_xccs(const struct mqd_view_state *state, struct pen *pen)
{
	size_t count = get_mqd(state)->dump_count;

	if (count < 2)
		return;
	pen_text(pen, STYLE_PLAIN, "XCC ");
	for (size_t xcc = 0; xcc < count; xcc++)
		pen_format(pen, xcc == state->xcc ? STYLE_SELECTED : STYLE_FAINT,
			   xcc == state->xcc ? "[%zu]" : " %zu ", xcc);
	pen_text(pen, STYLE_PLAIN, "  ");
}

static void draw_fields(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct mqd_view_state *state = console_view_state(console);
	struct pen pen = pen_at(canvas, area, 0);
	struct field_grid grid = make_field_grid(state);

	if (!state->queue) {
		pen_format(&pen, STYLE_WARNING, " That queue of process %d has gone.",
			   console->inspected.pid);
		return;
	}
	pen_format(&pen, STYLE_TITLE, " %s",
		   format_queue(console_target(console)->process, state->queue).text);
	pen_rule(&pen);
	if (!get_mqd(state)) {
		mqd_draw(console->snapshot, state->queue, canvas, canvas_inset(area, 0, 1));
		return;
	}
	pen = pen_at(canvas, canvas_inset(area, 1, 0), 1);
	draw_xccs(state, &pen);
	mqd_draw_age(&pen, get_mqd(state));
	field_grid_draw(&grid, canvas, canvas_inset(area, 0, 2));
}

static struct strbuf format_cu_mask(const struct mqd_view_state *state)
{
	struct strbuf line = { 0 };

	for (size_t word = 0; word < state->now.word_count; word++)
		if (text_equal(get_word_name(state, word), MQD_CU_MASK_NAME))
			strbuf_append(&line, "%s %08x",
				      line.text[0] ? "" : "CU mask by shader engine:",
				      state->now.words[word]);
	return line;
}

/*
 * The firmware rewrites an MQD only when its queue leaves a hardware slot. So neither a change nor
 * the lack of one shows whether the queue is working, and the text says so.
 */
static struct strbuf format_changes(const struct mqd_view_state *state)
{
	struct strbuf line = { 0 };
	size_t count = 0;

	if (!state->now.words)
		return line;
	if (!state->before.words)
		return strbuf_format(
			"No change seen; a busy queue too can keep its MQD for hours.");
	line = strbuf_format("Changed %s ago, by a context switch:",
			     units_stopwatch(get_mqd(state)->changed_ms.value).text);
	for (size_t word = 0; word < state->now.word_count; word++) {
		const char *name = get_word_name(state, word);

		if (has_changed(state, word))
			strbuf_append(&line, "%s %zu%s%s %x>%x", count++ ? "," : "", word,
				      name ? " " : "", name ? name : "", state->before.words[word],
				      state->now.words[word]);
	}
	if (!count)
		strbuf_append(&line, " only on other XCCs");
	return strbuf_format("%.*s", LONGEST_CHANGE_BYTES, line.text);
}

static struct height_request measure_notes(const struct console *console, int width)
{
	const struct mqd_view_state *state = console_view_state(console);
	int mask = canvas_wrapped_height(format_cu_mask(state).text, width - 1);
	int changes = canvas_wrapped_height(format_changes(state).text, width - 1);

	return (struct height_request){
		.rows[TIER_USEFUL] = mask + MIN(changes, 2),
		.rows[TIER_WHOLE] = mask + MIN(changes, LONGEST_CHANGE_ROWS),
	};
}

static void draw_notes(struct console *console, struct canvas *canvas, struct rect area)
{
	const struct mqd_view_state *state = console_view_state(console);
	int used = pen_paragraph(canvas, canvas_inset(area, 1, 0), STYLE_PLAIN,
				 format_cu_mask(state).text);

	pen_paragraph(canvas, canvas_inset(area, 1, used),
		      state->before.words ? STYLE_WARNING : STYLE_FAINT,
		      format_changes(state).text);
}

static struct height_request measure_words(const struct console *console, int width)
{
	(void)console;
	(void)width;
	return (struct height_request){
		.rows[TIER_LEAST] = 2,
		.rows[TIER_USEFUL] = 3,
		.rows[TIER_WHOLE] = 7,
	};
}

static void draw_words(struct console *console, struct canvas *canvas, struct rect area)
{
	struct mqd_view_state *state = console_view_state(console);
	struct pen pen = pen_at(canvas, area, 0);

	if (!get_mqd(state))
		return;
	pen_text(&pen, STYLE_TITLE, " Words");
	if (state->now.words)
		pen_format(&pen, STYLE_PLAIN, "  %zu, numbered in decimal", state->now.word_count);
	pen_rule(&pen);
	list_draw(&state->list, canvas, canvas_inset(area, 0, 1), false,
		  console->backend.player ? "A recording has them only while they were on screen."
					  : "Reading...");
}

static const struct panel fields_panel = { .measure = measure_fields,
					   .draw = draw_fields,
					   .priority = 7 };
static const struct panel notes_panel = { .measure = measure_notes,
					  .draw = draw_notes,
					  .priority = 4 };
static const struct panel words_panel = {
	.measure = measure_words, .draw = draw_words, .priority = 5, .fills = true
};

static const struct panel *const panels[] = {
	&header_panel,	   &fields_panel,  &notes_panel, &words_panel,
	&last_event_panel, &key_bar_panel, NULL,
};

const struct view mqd_view = {
	.name = "MQD",
	.panels = panels,
	.updates_at_each_draw = true,
	.details = DETAIL_MQDS | DETAIL_WORDS,
	.create = create_mqd_state,
	.destroy = destroy_mqd_state,
	.update = update_mqd_view,
	.list = get_list,
	.switch_list = select_next_xcc,
	.switch_label = get_next_xcc_label,
	.target = get_target_process,
};
