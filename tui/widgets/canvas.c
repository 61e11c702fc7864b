#include "widgets/canvas.h"

#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

void canvas_reset(struct canvas *canvas, int width, int height, bool ascii)
{
	size_t count = (size_t)width * (size_t)height;

	canvas->width = width;
	canvas->height = height;
	canvas->symbols = theme_symbols(ascii);
	canvas->cells = memory_resize(canvas->cells, count, sizeof(struct canvas_cell));
	for_each(cell, canvas->cells, count)
		*cell = (struct canvas_cell){ .glyph = L' ' };
}

void canvas_release(struct canvas *canvas)
{
	free(canvas->cells);
	*canvas = (struct canvas){ 0 };
}

int canvas_next_glyph(const char **text, wchar_t *glyph)
{
	const char *start = (*text)++;
	mbstate_t state = { 0 };

	if (*start >= ' ' && *start <= '~') {
		*glyph = (unsigned char)*start;
		return 1;
	}
	while ((**text & 0xc0) == 0x80)
		(*text)++;
	size_t length = (size_t)(*text - start);

	if (theme_is_utf8() && mbrtowc(glyph, start, length, &state) == length &&
	    wcwidth(*glyph) >= 0)
		return wcwidth(*glyph);
	*glyph = L'?';
	return 1;
}

int canvas_text_width(const char *text)
{
	wchar_t glyph;
	int width = 0;

	while (*text)
		width += canvas_next_glyph(&text, &glyph);
	return width;
}

const char *canvas_wrap(const char *text, int width, char *line, size_t size)
{
	const char *end = text, *space = NULL;
	wchar_t glyph;

	while (*end) {
		const char *next = end;

		if (*end == ' ' && end > text)
			space = end;
		width -= canvas_next_glyph(&next, &glyph);
		if (end > text && (width < 0 || (size_t)(next - text) >= size)) {
			end = space ? space : end;
			break;
		}
		end = next;
	}
	text_format(line, size, "%.*s", (int)(end - text), text);
	return end + strspn(end, " ");
}

int canvas_wrapped_height(const char *text, int width)
{
	char line[1024];
	int height = 0;

	for (; *text; height++)
		text = canvas_wrap(text, width, line, sizeof(line));
	return height;
}

struct rect canvas_inset(struct rect area, int indent, int row)
{
	return (struct rect){ area.x + indent, area.y + row, MAX(area.width - indent, 0),
			      MAX(area.height - row, 0) };
}
