/* The poll loop that joins the terminal, signals and the monitor to the console. */
#ifndef SCREEN_SESSION_H
#define SCREEN_SESSION_H

#include "qos/monitor.h"
#include "qos/player.h"

/* Until the operator quits or the terminal goes. @input_fd is from terminal_find(). */
bool session_run(const struct settings *settings, struct monitor *monitor, struct player *player,
		 int input_fd, struct error *error);

#endif
