#include "screen/terminal.h"

#include <curses.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "qos/memory.h"
#include "screen/crash_restore.h"

/* term.h comes last, because it defines common words such as `lines` as macros. */
#include <term.h>

#define ESCAPE_DELAY_MS 50
/* A terminal that claims more rows or columns is treated as this large, to bound our memory. */
#define LARGEST_SIDE 2000
/*
 * In bracketed paste mode the terminal marks pasted text, so that it is never taken for commands.
 */
#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"
#define MOUSE_OFF "\033[?1006;1000l"

enum {
	CODE_PASTE_BEGIN = KEY_MAX + 1000,
	CODE_PASTE_END
};

static struct {
	SCREEN *screen;
	FILE *input, *output;
	attr_t attributes[STYLE_COUNT];
	short pairs[STYLE_COUNT];
	bool is_entered, is_pasting, speaks_xterm;
} tty;

/* Returns a terminfo string, or "" if it is missing or has padding, which only curses can send. */
static const char *get_capability(const char *name)
{
	const char *value = tigetstr(name);

	return value && (intptr_t)value != -1 && !strstr(value, "$<") ? value : "";
}

static bool can_address_cursor(void)
{
	int status;

	if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;
	bool can = cursor_address != NULL;

	del_curterm(cur_term);
	return can;
}

int terminal_find(struct error *error)
{
	const char *type = getenv("TERM");
	int fd = -1;

	if (!isatty(STDOUT_FILENO))
		error_set(error, STATUS_FAILED, "the output is not a terminal (over ssh, add -t)");
	else if (!can_address_cursor())
		error_set(error, STATUS_FAILED,
			  "TERM='%.40s' is unknown or cannot draw a screen (try TERM=xterm)",
			  type ? type : "");
	else if ((fd = isatty(STDIN_FILENO) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
					    : open("/dev/tty", O_RDONLY | O_CLOEXEC)) < 0)
		error_set(error, STATUS_FAILED, "there is no terminal to read keys from");
	return fd;
}

static void set_up_styles(void)
{
	const char *no_color = getenv("NO_COLOR");
	bool has_color = !(no_color && *no_color) && has_colors() && start_color() == OK &&
			 use_default_colors() == OK;
	/*
	 * A direct-colour terminal reads colour numbers above 7 as RGB, so only 8 are used there.
	 */
	int colors = COLORS > 256 ? 8 : COLORS;

	for (enum style style = 0; style < STYLE_COUNT; style++) {
		struct style_attributes look = theme_attributes(style, has_color ? colors : 0);

		tty.attributes[style] = (look.emphasis & EMPHASIS_BOLD ? A_BOLD : 0) |
					(look.emphasis & EMPHASIS_DIM ? A_DIM : 0) |
					(look.emphasis & EMPHASIS_REVERSE ? A_REVERSE : 0) |
					(look.emphasis & EMPHASIS_UNDERLINE ? A_UNDERLINE : 0);
		if (look.foreground != THEME_DEFAULT_COLOR &&
		    init_pair((short)style, look.foreground, look.background) == OK)
			tty.pairs[style] = (short)style;
	}
}

static void send_xterm(const char *sequence)
{
	if (tty.speaks_xterm) {
		fputs(sequence, tty.output);
		fflush(tty.output);
	}
}

/* Turns on bracketed paste, and gives crash_restore.c the bytes that undo all of our modes. */
static void enter_screen_mode(void)
{
	char undo[512];

	snprintf(undo, sizeof(undo), "%s%s%s%s%s", tty.speaks_xterm ? MOUSE_OFF PASTE_OFF : "",
		 get_capability("sgr0"), get_capability("cnorm"), get_capability("rmkx"),
		 get_capability("rmcup"));
	crash_restore_arm(undo);
	send_xterm(PASTE_ON);
	tty.is_entered = true;
	tty.is_pasting = false;
}

/* Ctrl-S would freeze the screen, and it is an easy slip for the s key. */
static void turn_off_flow_control(int fd)
{
	struct termios modes;

	if (tcgetattr(fd, &modes) == 0) {
		modes.c_iflag &= ~(tcflag_t)IXON;
		tcsetattr(fd, TCSANOW, &modes);
		def_prog_mode();
	}
}

/*
 * Adds sequences that terminfo may lack. TERM often names a slightly different terminal, and
 * terminals differ most in Home and End. The arrow keys send ESC [ A to ESC [ D until curses has
 * switched the keypad's mode, which after `fg` it does only when the screen is already drawn.
 */
static void define_more_keys(void)
{
	static const struct {
		const char *sequence;
		int code;
	} more[] = {
		{ "\033[200~", CODE_PASTE_BEGIN },
		{ "\033[201~", CODE_PASTE_END },
		{ "\033[H", KEY_HOME },
		{ "\033[1~", KEY_HOME },
		{ "\033OH", KEY_HOME },
		{ "\033[F", KEY_END },
		{ "\033[4~", KEY_END },
		{ "\033OF", KEY_END },
		{ "\033[A", KEY_UP },
		{ "\033[B", KEY_DOWN },
		{ "\033[C", KEY_RIGHT },
		{ "\033[D", KEY_LEFT },
	};

	for_each(key, more, ARRAY_SIZE(more))
		if (!key_defined(key->sequence))
			define_key(key->sequence, key->code);
}

bool terminal_open(int input_fd, struct error *error)
{
	int output_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

	tty.input = fdopen(input_fd, "r");
	tty.output = output_fd < 0 ? NULL : fdopen(output_fd, "w");
	if (tty.input && tty.output) {
		crash_restore_prepare(output_fd);
		tty.screen = newterm(NULL, tty.output, tty.input);
	}
	if (!tty.screen)
		return error_set(error, STATUS_FAILED, "cannot set up the terminal; check TERM");
	tty.speaks_xterm = *get_capability("kmous");
	enter_screen_mode();
	cbreak();
	noecho();
	turn_off_flow_control(output_fd);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	typeahead(-1);
	curs_set(0);
	if (!getenv("ESCDELAY"))
		set_escdelay(ESCAPE_DELAY_MS);
	define_more_keys();
	mouseinterval(0);
	mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	set_up_styles();
	return true;
}

void terminal_leave(void)
{
	if (!tty.is_entered)
		return;
	send_xterm(PASTE_OFF);
	endwin();
	crash_restore_disarm();
	tty.is_entered = false;
}

void terminal_close(void)
{
	terminal_leave();
	delscreen(tty.screen);
	fclose(tty.input);
	fclose(tty.output);
}

void terminal_measure(int *width, int *height)
{
	struct winsize size;

	if (!tty.is_entered) {
		/* If we are a background job, this call stops us until we are in the foreground. */
		tcdrain(STDOUT_FILENO);
		enter_screen_mode();
		refresh();
		keypad(stdscr, true);
	}
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col) {
		int rows = MIN(size.ws_row, LARGEST_SIDE), cells = MIN(size.ws_col, LARGEST_SIDE);

		if (is_term_resized(rows, cells))
			resize_term(rows, cells);
	}
	getmaxyx(stdscr, *height, *width);
}

void terminal_show(const struct canvas *canvas, bool repaints)
{
	erase();
	for (int y = 0; y < canvas->height; y++) {
		for (int x = 0; x < canvas->width; x++) {
			const struct canvas_cell *cell = canvas_cell(canvas, x, y);
			wchar_t text[] = { cell->glyph, cell->mark, 0 };
			cchar_t glyph;

			if (!cell->glyph || (cell->glyph == L' ' && cell->style == STYLE_PLAIN))
				continue;
			setcchar(&glyph, text, tty.attributes[cell->style], tty.pairs[cell->style],
				 NULL);
			mvadd_wch(y, x, &glyph);
		}
	}
	if (repaints)
		clearok(curscr, true);
	refresh();
}

static int read_mouse(struct input_event *input)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return 0;
	input->x = event.x;
	input->y = event.y;
	if (event.bstate & BUTTON4_PRESSED)
		return INPUT_WHEEL_UP;
	if (event.bstate & BUTTON5_PRESSED)
		return INPUT_WHEEL_DOWN;
	/* Of a press and a release that arrive together, curses reports only the release. */
	return event.bstate & BUTTON1_RELEASED ? INPUT_CLICK : 0;
}

static int translate_key_code(int code, struct input_event *input)
{
	static const int known[][2] = {
		{ KEY_UP, INPUT_UP },	      { KEY_DOWN, INPUT_DOWN },
		{ KEY_LEFT, INPUT_LEFT },     { KEY_RIGHT, INPUT_RIGHT },
		{ KEY_PPAGE, INPUT_PAGE_UP }, { KEY_NPAGE, INPUT_PAGE_DOWN },
		{ KEY_HOME, INPUT_HOME },     { KEY_END, INPUT_END },
		{ KEY_BTAB, INPUT_BACK_TAB }, { KEY_BACKSPACE, INPUT_BACKSPACE },
		{ KEY_ENTER, INPUT_ENTER },   { KEY_F(1), INPUT_F1 },
		{ KEY_F(3), INPUT_F3 },	      { KEY_F(6), INPUT_F6 },
		{ KEY_F(10), INPUT_F10 },
	};

	if (code == CODE_PASTE_BEGIN || code == CODE_PASTE_END)
		tty.is_pasting = code == CODE_PASTE_BEGIN;
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (known[i][0] == code)
			return known[i][1];
	return code == KEY_MOUSE ? read_mouse(input) : 0;
}

/*
 * Returns INPUT_ESCAPE for the Esc key. It discards an escape sequence that terminfo does not know,
 * and returns 0: F4's sequence, for example, ends in S, which would suspend a process.
 */
static int read_after_escape(void)
{
	int next = getch();

	if (next != '[' && next != 'O') {
		if (next != ERR)
			ungetch(next);
		return INPUT_ESCAPE;
	}
	do
		next = getch();
	while (next != ERR && (next < '@' || next == '['));
	return 0;
}

bool terminal_read(struct input_event *input)
{
	wint_t code;
	int kind = tty.is_entered ? get_wch(&code) : ERR;

	if (kind == ERR)
		return false;
	*input = (struct input_event){ .pasted = tty.is_pasting };
	if (kind == KEY_CODE_YES)
		input->key = translate_key_code((int)code, input);
	else if (code == INPUT_ESCAPE)
		input->key = read_after_escape();
	else if (code < INPUT_UP)
		input->key = code == '\b' ? INPUT_BACKSPACE : (int)code;
	return true;
}
