/* One queue's descriptor, one XCC at a time: its fields, what last changed, and its words. */
#include <stdlib.h>

#include "panels/panels.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/queue_rows.h"
#include "widgets/field_grid.h"

#define LINE_WORDS 8
#define LONGEST_CHANGE_ROWS 6
#define LONGEST_CHANGE_BYTES 767

struct mqd_word_line {
	const struct mqd_view_state *state;
	size_t first;
};

struct mqd_view_state {
	const struct queue *queue; /* NULL once it has gone */
	size_t xcc;
	struct mqd_copy now, before;
	struct mqd_word_line *lines;
	size_t line_count;
	struct list list;
};

static bool has_changed(const struct mqd_view_state *state, size_t word)
{
	return word < state->before.word_count &&
	       state->before.words[word] != state->now.words[word];
}

static const char *name_of(const struct mqd_view_state *state, size_t word)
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
	field->alias = name_of(state, word);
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
		if (name_of(line->state, word))
			text_append(field->text, sizeof(field->text), " %zu %s ", word,
				    name_of(line->state, word));
}

// clang-format off
#define WORD_GETTER(place) \
	static void get_word_##place(const void *item, struct column_field *field) \
	{ set_word(item, place, field); }
#define WORD_COLUMN(place) { "", 8, 1, COLUMN_SEARCHED, get_word_##place, "" }

WORD_GETTER(0) WORD_GETTER(1) WORD_GETTER(2) WORD_GETTER(3)
WORD_GETTER(4) WORD_GETTER(5) WORD_GETTER(6) WORD_GETTER(7)

static const struct column columns[] = {
	{ "", 3, 2, COLUMN_RIGHT, get_number, "" },
	WORD_COLUMN(0), WORD_COLUMN(1), WORD_COLUMN(2), WORD_COLUMN(3),
	WORD_COLUMN(4), WORD_COLUMN(5), WORD_COLUMN(6), WORD_COLUMN(7),
	{ "", 16, 0, COLUMN_ELASTIC, get_names, "" },
};
// clang-format on
static const struct column_table table = { columns, ARRAY_SIZE(columns) };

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

static const struct mqd *mqd_of(const struct mqd_view_state *state)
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
	if (mqd_of(state) && mqd_of(state)->dump_count) {
		state->xcc %= mqd_of(state)->dump_count;
		const struct mqd_dump *dump = &mqd_of(state)->dumps[state->xcc];

		state->now = mqd_copy_parse(state->queue, dump->words);
		state->before = mqd_copy_parse(state->queue, dump->words_before);
	}
	state->line_count = 0;
	for (size_t first = 0; first < state->now.word_count; first += LINE_WORDS)
		*ARRAY_PUSH(state->lines, state->line_count) =
			(struct mqd_word_line){ state, first };
	list_clear(&state->list);
	for_each(line, state->lines, state->line_count)
		list_add(&state->list, line, (struct list_id){ line - state->lines, 0 });
	list_arrange(&state->list);
}

static struct list *get_list(void *state)
{
	return &((struct mqd_view_state *)state)->list;
}

static void next_xcc(void *state)
{
	((struct mqd_view_state *)state)->xcc++;
}

static const char *next_xcc_label(void *state)
{
	return mqd_of(state) && mqd_of(state)->dump_count > 1 ? "Next XCC" : NULL;
}

static const struct process_row *get_target_process(const struct console *console, void *state)
{
	(void)state;
	return rows_find(&console->rows, console->inspected);
}

static struct field_grid field_grid_of(const struct mqd_view_state *state)
{
	return (struct field_grid){ &mqd_columns,
				    state->now.words ? &state->now.mqd : mqd_of(state),
				    .before = state->before.words ? &state->before.mqd : NULL };
}

static struct height_request measure_fields(const struct console *console, int width)
{
	const struct mqd_view_state *state = console_view_state(console);
	struct field_grid grid = field_grid_of(state);

	return (struct height_request){ { 2, mqd_of(state) ? 2 + field_grid_height(&grid, width)
							   : 5 } };
}

static void draw_xccs(const struct mqd_view_state *state, struct pen *pen)
{
	size_t count = mqd_of(state)->dump_count;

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
	struct field_grid grid = field_grid_of(state);

	if (!state->queue) {
		pen_format(&pen, STYLE_WARNING, " That queue of process %d has gone.",
			   console->inspected.pid);
		return;
	}
	pen_format(&pen, STYLE_TITLE, " %s",
		   format_queue(console_target(console)->process, state->queue).text);
	pen_rule(&pen);
	if (!mqd_of(state)) {
		mqd_draw(console->snapshot, state->queue, canvas, canvas_inset(area, 0, 1));
		return;
	}
	pen = pen_at(canvas, canvas_inset(area, 1, 0), 1);
	draw_xccs(state, &pen);
	mqd_draw_age(&pen, mqd_of(state));
	field_grid_draw(&grid, canvas, canvas_inset(area, 0, 2));
}

static struct strbuf format_cu_mask(const struct mqd_view_state *state)
{
	struct strbuf line = { 0 };

	for (size_t word = 0; word < state->now.word_count; word++)
		if (text_equal(name_of(state, word), MQD_CU_MASK_NAME))
			strbuf_append(&line, "%s %08x",
				      line.text[0] ? "" : "CU mask by shader engine:",
				      state->now.words[word]);
	return line;
}

/* The firmware writes a descriptor when its queue leaves a slot, so neither case tells of work. */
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
			     units_stopwatch(mqd_of(state)->changed_ms.value).text);
	for (size_t word = 0; word < state->now.word_count; word++) {
		const char *name = name_of(state, word);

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

	return (struct height_request){ { 0, mask + MIN(changes, 2),
					  mask + MIN(changes, LONGEST_CHANGE_ROWS) } };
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
	return (struct height_request){ { 2, 3, 7 } };
}

static void draw_words(struct console *console, struct canvas *canvas, struct rect area)
{
	struct mqd_view_state *state = console_view_state(console);
	struct pen pen = pen_at(canvas, area, 0);

	if (!mqd_of(state))
		return;
	pen_text(&pen, STYLE_TITLE, " Words");
	if (state->now.words)
		pen_format(&pen, STYLE_PLAIN, "  %zu, numbered in decimal", state->now.word_count);
	pen_rule(&pen);
	list_draw(&state->list, canvas, canvas_inset(area, 0, 1), false,
		  console->backend.player ? "A recording has them only while they were on screen."
					  : "Reading...");
}

static const struct panel fields_panel = { measure_fields, draw_fields, .priority = 7 };
static const struct panel notes_panel = { measure_notes, draw_notes, .priority = 4 };
static const struct panel words_panel = { measure_words, draw_words, .priority = 5, .fills = true };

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
	.switch_list = next_xcc,
	.switch_label = next_xcc_label,
	.target = get_target_process,
};
