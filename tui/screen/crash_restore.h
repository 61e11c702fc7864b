/*
 * Puts the terminal back when curses cannot: at a crash, or an exit() in any thread. Meanwhile it
 * keeps what is written to standard error, which would be lost with the screen.
 */
#ifndef SCREEN_CRASH_RESTORE_H
#define SCREEN_CRASH_RESTORE_H

/* Notes the modes of the terminal at @fd. Comes before curses changes them. */
void crash_restore_prepare(int fd);
/* @sequence undoes what is about to be sent to the terminal. */
void crash_restore_arm(const char *sequence);
/* For when curses has put the terminal back by itself. */
void crash_restore_disarm(void);

#endif
