#include "widgets/pen.h"

#include "qos/memory.h"
#include "qos/text.h"

#define LINE_BYTES 1024

struct pen pen_at(struct canvas *canvas, struct rect area, int row)
{
	bool is_inside = row >= 0 && row < area.height && area.y + row < canvas->height;
	int end = MIN(area.x + area.width, canvas->width);

	return (struct pen){ .canvas = canvas,
			     .x = area.x,
			     .y = area.y + row,
			     .end = is_inside ? MAX(end, area.x) : area.x };
}

/* Writes @text up to column @end. A combining character joins the cell before it. */
static void write_glyphs(struct pen *pen, enum style style, const char *text, int end)
{
	struct canvas_cell *last = NULL;

	while (*text) {
		wchar_t glyph;
		int width = canvas_next_glyph(&text, &glyph);

		if (pen->x + width > end)
			return;
		if (width == 0) {
			if (last)
				last->mark = glyph;
			continue;
		}
		last = canvas_cell(pen->canvas, pen->x, pen->y);
		last[0] = (struct canvas_cell){ .glyph = glyph, .style = style };
		if (width > 1)
			last[1] = (struct canvas_cell){ .style = style };
		pen->x += width;
	}
}

void pen_text(struct pen *pen, enum style style, const char *text)
{
	if (canvas_text_width(text) <= pen_room(pen)) {
		write_glyphs(pen, style, text, pen->end);
		return;
	}
	write_glyphs(pen, style, text, pen->end - 1);
	write_glyphs(pen, style, pen->canvas->symbols->cut, pen->end);
	pen_repeat(pen, style, " ", pen_room(pen));
}

void pen_format(struct pen *pen, enum style style, const char *format, ...)
{
	char text[LINE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	pen_text(pen, style, text_vformat(text, sizeof(text), format, arguments));
	va_end(arguments);
}

bool pen_try(struct pen *pen, enum style style, const char *format, ...)
{
	char text[LINE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (canvas_text_width(text) > pen_room(pen))
		return false;
	write_glyphs(pen, style, text, pen->end);
	return true;
}

bool pen_try_right(struct pen *pen, enum style style, const char *format, ...)
{
	char text[LINE_BYTES];
	struct pen right = *pen;
	va_list arguments;

	va_start(arguments, format);
	right.x = pen->end - canvas_text_width(text_vformat(text, sizeof(text), format, arguments));
	va_end(arguments);
	if (right.x < pen->x)
		return false;
	pen->end = right.x;
	write_glyphs(&right, style, text, right.end);
	return true;
}

void pen_repeat(struct pen *pen, enum style style, const char *symbol, int count)
{
	for (count = MIN(count, pen_room(pen)); count > 0; count--)
		write_glyphs(pen, style, symbol, pen->end);
}

void pen_field(struct pen *pen, enum style style, const char *text, int width, bool to_right)
{
	struct pen field = *pen;

	field.end = MIN(pen->end, pen->x + MAX(width, 0));
	if (to_right)
		pen_repeat(&field, style, " ", pen_room(&field) - canvas_text_width(text));
	pen_text(&field, style, text);
	pen_repeat(&field, style, " ", pen_room(&field));
	pen->x = field.end;
}

void pen_rule(struct pen *pen)
{
	pen_repeat(pen, STYLE_PLAIN, " ", 1);
	pen_repeat(pen, STYLE_FAINT, pen->canvas->symbols->rule, pen_room(pen) - 1);
}

int pen_paragraph(struct canvas *canvas, struct rect area, enum style style, const char *text)
{
	char line[LINE_BYTES];
	int row = 0;

	for (; *text && row < area.height; row++) {
		struct pen pen = pen_at(canvas, area, row);
		const char *rest = canvas_wrap(text, area.width, line, sizeof(line));

		pen_text(&pen, style, row == area.height - 1 ? text : line);
		text = rest;
	}
	return row;
}
