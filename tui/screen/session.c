#include "screen/session.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "qos/memory.h"
#include "qos/recent_past.h"
#include "qos/signals.h"
#include "screen/screen.h"
#include "screen/terminal.h"

static const int watched_signals[] = {
	SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGWINCH, SIGTSTP, SIGCONT
};

struct console_session {
	struct monitor *monitor;
	struct player *player;
	struct console *console;
	struct canvas canvas;
	int input_fd, signal_fd, monitor_fd;
};

static void ignore_signal(int number)
{
	(void)number;
}

/*
 * Returns a signalfd. Each signal also gets an empty handler, because curses would otherwise
 * install handlers of its own.
 */
static int watch_signals(sigset_t *before)
{
	int fd = signals_open_fd(watched_signals, ARRAY_SIZE(watched_signals), before);

	for_each(number, watched_signals, ARRAY_SIZE(watched_signals))
		signal(*number, ignore_signal);
	return fd;
}

/*
 * Makes SIGINT and SIGTERM fatal again, so that a second Ctrl-C ends a shutdown that hangs. The
 * holders then notice that we have gone, and resume the jobs.
 */
static void unwatch_signals(int fd, const sigset_t *before)
{
	pthread_sigmask(SIG_SETMASK, before, NULL);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	close(fd);
}

/* Handles Ctrl-Z: restores the terminal, and then really stops the process until `fg`. */
static void stop_until_continued(void)
{
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	terminal_leave();
	signal(SIGTSTP, SIG_DFL);
	raise(SIGTSTP);
	pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
	pthread_sigmask(SIG_BLOCK, &stop, NULL);
	signal(SIGTSTP, ignore_signal);
}

static void read_signals(struct console_session *session)
{
	struct signalfd_siginfo info;

	while (signals_read(session->signal_fd, &info)) {
		if (info.ssi_signo == SIGTSTP)
			stop_until_continued();
		else if (info.ssi_signo != SIGWINCH && info.ssi_signo != SIGCONT)
			session->console->has_quit = true;
		session->console->needs_redraw = session->console->wants_repaint = true;
	}
}

static void read_keys(struct console_session *session, short events)
{
	struct console *console = session->console;
	struct input_event input;
	int unread = 0;

	/* A terminal that is readable but has no bytes has been hung up. */
	if (events & ~POLLIN || ioctl(session->input_fd, FIONREAD, &unread) < 0 || !unread)
		console->has_quit = true;
	while (!console->has_quit && terminal_read(&input))
		if (input.key)
			screen_handle_input(console, input);
}

static void redraw_terminal(struct console_session *session)
{
	struct console *console = session->console;
	int width, height;

	terminal_measure(&width, &height);
	canvas_reset(&session->canvas, width, height, console->settings->ascii);
	screen_draw(console, &session->canvas);
	terminal_show(&session->canvas, console->wants_repaint);
	console->wants_repaint = false;
	if (session->monitor)
		monitor_set_detail(session->monitor, console_view(console)->details,
				   console->inspected.pid);
}

/* Keys are handled before a new snapshot, so that they act on what the operator saw. */
static void poll_and_dispatch(struct console_session *session)
{
	struct console *console = session->console;
	struct pollfd fds[] = {
		{ .fd = session->input_fd, .events = POLLIN, .revents = 0 },
		{ .fd = session->signal_fd, .events = POLLIN, .revents = 0 },
		{ .fd = console_wants_snapshot(console) ? session->monitor_fd : -1,
		  .events = POLLIN,
		  .revents = 0 },
	};
	const struct snapshot *snapshot;

	poll(fds, ARRAY_SIZE(fds), clock_timeout_ms(&system_clock, screen_due_ns(console)));
	screen_advance(console, clock_now_ns(&system_clock));
	if (fds[0].revents)
		read_keys(session, fds[0].revents);
	if (fds[2].revents && console_wants_snapshot(console) &&
	    (snapshot = monitor_next_snapshot(session->monitor)))
		console_set_snapshot(console, snapshot);
	if (fds[1].revents)
		read_signals(session);
}

static void send_action(void *monitor, const struct action *action)
{
	monitor_act(monitor, action);
}

static void add_past_snapshot(void *history, const struct snapshot *snapshot)
{
	history_add_values(history, snapshot);
}

static void fill_charts_from_recording(struct console *console)
{
	int64_t since_ms = clock_wall_ms(&system_clock) - HISTORY_BINS * console->history.bin_ms;

	recent_past_read(console->settings, since_ms, add_past_snapshot, &console->history);
}

static void run_console(struct console_session *session, const struct settings *settings)
{
	struct console_backend backend = { .act = send_action,
					   .context = session->monitor,
					   .player = session->player,
					   .lacks_root = !settings->demo && geteuid() != 0 };
	struct console *console = console_new(settings, backend, views);

	session->console = console;
	if (session->monitor)
		fill_charts_from_recording(console);
	session->monitor_fd = session->monitor ? monitor_start(session->monitor) : -1;
	while (!console->has_quit) {
		if (console->needs_redraw)
			redraw_terminal(session);
		poll_and_dispatch(session);
	}
	terminal_close();
	if (console->leaves_holds && !settings->demo)
		puts("The holds last until their deadlines; 'gputop-qos resume --all' ends them.");
	canvas_release(&session->canvas);
	console_free(console);
}

bool session_run(const struct settings *settings, struct monitor *monitor, struct player *player,
		 int input_fd, struct error *error)
{
	struct console_session session = { .monitor = monitor,
					   .player = player,
					   .input_fd = input_fd };
	sigset_t before;

	session.signal_fd = watch_signals(&before);
	if (session.signal_fd < 0)
		return error_set(error, STATUS_FAILED, "cannot watch signals: %s", strerror(errno));
	bool is_open = terminal_open(input_fd, error);

	if (is_open)
		run_console(&session, settings);
	unwatch_signals(session.signal_fd, &before);
	return is_open;
}
