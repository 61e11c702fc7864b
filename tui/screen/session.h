/*
 * The main loop of the interactive console. It polls the keyboard, the signals and the monitor,
 * passes what comes to screen.c, and redraws the terminal when something has changed.
 */
#ifndef SCREEN_SESSION_H
#define SCREEN_SESSION_H

#include "qos/monitor.h"
#include "qos/player.h"

/*
 * Runs the console on the main thread, until the operator quits or the terminal goes away. Exactly
 * one of @monitor and @player is not NULL. @input_fd comes from terminal_find().
 */
bool session_run(const struct settings *settings, struct monitor *monitor, struct player *player,
		 int input_fd, struct error *error);

#endif
