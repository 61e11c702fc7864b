#include "widgets/prompt.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "widgets/pen.h"

void prompt_open(struct prompt *prompt, enum prompt_kind kind, const char *format, ...)
{
	va_list arguments;

	*prompt = (struct prompt){ .kind = kind };
	va_start(arguments, format);
	text_vformat(prompt->question, sizeof(prompt->question), format, arguments);
	va_end(arguments);
	if (kind == PROMPT_CONFIRM)
		text_append(prompt->question, sizeof(prompt->question), " [y/N]");
}

/* Any other key is ignored, because the key that opened the prompt may still be repeating. */
static enum prompt_outcome handle_confirm_key(int key)
{
	if (key == 'y' || key == 'Y')
		return PROMPT_ACCEPTED;
	if (key == 'n' || key == 'N' || key == 'q' || key == INPUT_ENTER)
		return PROMPT_CANCELLED;
	return PROMPT_WAITING;
}

static enum prompt_outcome handle_text_key(struct prompt *prompt, int key)
{
	size_t length = strlen(prompt->text);

	if (key == INPUT_ENTER)
		return PROMPT_ACCEPTED;
	if (key == INPUT_CONTROL_U) {
		length = 0;
	} else if (key == INPUT_BACKSPACE) {
		while (length && (prompt->text[--length] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key < INPUT_UP && length + MB_LEN_MAX < sizeof(prompt->text)) {
		text_append(prompt->text, sizeof(prompt->text), "%lc", (wint_t)key);
		return PROMPT_EDITED;
	} else {
		return PROMPT_WAITING;
	}
	prompt->text[length] = '\0';
	return PROMPT_EDITED;
}

/* Returns the rectangle of the choice at @index, relative to the prompt's area. */
static struct rect place_choice(const struct prompt *prompt, int index, int width)
{
	struct rect place = { .y = 1, .height = 1 };

	for (int i = 0; i <= index; i++) {
		place.x += place.width;
		place.width = canvas_text_width(prompt->choices[i]) + 2;
		if (place.x && place.x + place.width > width) {
			place.x = 0;
			place.y++;
		}
	}
	return place;
}

static enum prompt_outcome click_choice(struct prompt *prompt, struct input_event input)
{
	int x = input.x - prompt->area.x, y = input.y - prompt->area.y;

	for (int i = 0; i < prompt->choice_count; i++) {
		struct rect place = place_choice(prompt, i, prompt->area.width);

		if (y == place.y && x >= place.x && x < place.x + place.width) {
			prompt->choice = i;
			return prompt->is_harmless ? PROMPT_ACCEPTED : PROMPT_WAITING;
		}
	}
	return PROMPT_WAITING;
}

/* Highlights the next choice that starts with the letter @key, and returns whether there is one. */
static bool go_to_letter(struct prompt *prompt, int key)
{
	for (int step = 1; key < CHAR_MAX && step <= prompt->choice_count; step++) {
		int next = (prompt->choice + step) % prompt->choice_count;

		if (tolower((unsigned char)prompt->choices[next][0]) == tolower(key)) {
			prompt->choice = next;
			return true;
		}
	}
	return false;
}

static enum prompt_outcome handle_choice_key(struct prompt *prompt, struct input_event input)
{
	int count = prompt->choice_count, key = input.key;

	if (key == INPUT_CLICK)
		return click_choice(prompt, input);
	if (prompt->is_harmless && key != 'q' && go_to_letter(prompt, key))
		return PROMPT_WAITING;
	if (key == INPUT_ENTER)
		return PROMPT_ACCEPTED;
	if (key == 'q')
		return PROMPT_CANCELLED;
	if (key == INPUT_RIGHT || key == INPUT_DOWN || key == INPUT_TAB)
		prompt->choice = (prompt->choice + 1) % count;
	if (key == INPUT_LEFT || key == INPUT_UP || key == INPUT_BACK_TAB)
		prompt->choice = (prompt->choice + count - 1) % count;
	return PROMPT_WAITING;
}

enum prompt_outcome prompt_input(struct prompt *prompt, struct input_event input)
{
	enum prompt_outcome outcome;

	if (input.pasted && (prompt->kind != PROMPT_TEXT || input.key < ' '))
		return PROMPT_WAITING;
	if (input.key == INPUT_ESCAPE)
		outcome = PROMPT_CANCELLED;
	else if (prompt->kind == PROMPT_CONFIRM)
		outcome = handle_confirm_key(input.key);
	else if (prompt->kind == PROMPT_TEXT)
		outcome = handle_text_key(prompt, input.key);
	else
		outcome = handle_choice_key(prompt, input);
	if (outcome == PROMPT_ACCEPTED || outcome == PROMPT_CANCELLED)
		prompt->kind = PROMPT_CLOSED;
	return outcome;
}

int prompt_height(const struct prompt *prompt, int width)
{
	if (prompt->kind == PROMPT_CONFIRM)
		return canvas_wrapped_height(prompt->question, width - 1);
	if (prompt->kind == PROMPT_CHOICE)
		return place_choice(prompt, prompt->choice_count - 1, width).y + 1;
	return 1;
}

static void draw_confirm(const struct prompt *prompt, struct canvas *canvas, struct rect area)
{
	for (int row = 0; row < area.height; row++) {
		struct pen pen = pen_at(canvas, area, row);

		pen_repeat(&pen, STYLE_BADGE, " ", area.width);
	}
	pen_paragraph(canvas, canvas_inset(area, 1, 0), STYLE_BADGE, prompt->question);
}

static void draw_text(const struct prompt *prompt, struct pen pen)
{
	const char *tail = prompt->text;
	wchar_t glyph;

	pen_format(&pen, STYLE_TITLE, " %s ", prompt->question);
	for (int over = canvas_text_width(tail) + 1 - pen_room(&pen); over > 0 && *tail;)
		over -= canvas_next_glyph(&tail, &glyph);
	pen_text(&pen, STYLE_STRONG, tail);
	pen_repeat(&pen, STYLE_SELECTED, " ", 1);
	pen_try_right(&pen, STYLE_FAINT, " Enter accepts, Esc cancels ");
}

static void draw_choices(const struct prompt *prompt, struct canvas *canvas, struct rect area)
{
	struct pen pen = pen_at(canvas, area, 0);

	pen_format(&pen, STYLE_TITLE, " %s", prompt->question);
	pen_try_right(&pen, STYLE_FAINT, " arrows%s, then Enter; Esc cancels ",
		      prompt->is_harmless ? " or a letter" : "");
	for (int i = 0; i < prompt->choice_count; i++) {
		struct rect place = place_choice(prompt, i, area.width);

		pen = pen_at(canvas, canvas_inset(area, place.x, 0), place.y);
		pen_format(&pen, i == prompt->choice ? STYLE_SELECTED : STYLE_PLAIN,
			   i == prompt->choice ? "[%s]" : " %s ", prompt->choices[i]);
	}
}

void prompt_draw(struct prompt *prompt, struct canvas *canvas, struct rect area)
{
	prompt->area = area;
	if (prompt->kind == PROMPT_CONFIRM)
		draw_confirm(prompt, canvas, area);
	else if (prompt->kind == PROMPT_TEXT)
		draw_text(prompt, pen_at(canvas, area, 0));
	else
		draw_choices(prompt, canvas, area);
}
