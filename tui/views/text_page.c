#include "views/text_page.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "qos/text.h"

#define TERM_CELLS 15
#define WIDEST_TEXT 110

struct text_page_line {
	char text[512];
	enum style style;
};

struct text_page {
	struct list list;
	struct text_page_line *lines;
	size_t count;
	int width;
};

static void get_text(const void *item, struct column_field *field)
{
	const struct text_page_line *line = item;

	column_set_text(field, line->text);
	field->style = line->style;
}

static const struct column column = { .title = "",
				      .width = 1,
				      .priority = 0,
				      .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
				      .get = get_text,
				      .help = "" };
static const struct column_table table = { .columns = &column, .count = 1 };

void *text_page_create(void)
{
	struct text_page *page = memory_alloc(1, sizeof(*page));

	page->list = (struct list){ .table = &table, .is_text = true };
	return page;
}

void text_page_destroy(void *state)
{
	struct text_page *page = state;

	list_release(&page->list);
	free(page->lines);
	free(page);
}

struct list *text_page_list(void *page)
{
	return &((struct text_page *)page)->list;
}

struct height_request text_page_measure(const struct console *console, int width)
{
	(void)console;
	(void)width;
	return (struct height_request){ .rows[TIER_LEAST] = 1 };
}

struct text_page *text_page_begin(void *state, int width)
{
	struct text_page *page = state;

	page->count = 0;
	page->width = MIN(width - 2, WIDEST_TEXT);
	return page;
}

static void add_line(struct text_page *page, enum style style, int indent, const char *term,
		     const char *text)
{
	struct text_page_line *line = ARRAY_PUSH(page->lines, page->count);

	line->style = style;
	text_format(line->text, sizeof(line->text), "%-*s%s", indent, term, text);
}

void text_page_add_heading(struct text_page *page, const char *text)
{
	if (page->count)
		add_line(page, STYLE_PLAIN, 0, "", "");
	add_line(page, STYLE_TITLE, 0, "", text);
}

void text_page_add(struct text_page *page, enum style style, const char *term, const char *text)
{
	int indent = *term ? TERM_CELLS : 0;
	char part[448];

	for (; *text; term = "") {
		text = canvas_wrap(text, page->width - indent, part, sizeof(part));
		add_line(page, style, indent, term, part);
	}
}

void text_page_draw(struct text_page *page, struct canvas *canvas, struct rect area)
{
	list_clear(&page->list);
	for_each(line, page->lines, page->count)
		list_add(&page->list, line,
			 (struct list_id){ .major = line - page->lines, .minor = 0 });
	list_arrange(&page->list);
	list_draw(&page->list, canvas, area, false, "");
}
