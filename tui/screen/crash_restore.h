/*
 * Restores the terminal when curses cannot: after a fatal signal, or an exit() on any thread. While
 * the screen is up, it also collects what is written to stderr and prints it afterwards, because it
 * would otherwise vanish with the screen. Call these functions on the main thread.
 */
#ifndef SCREEN_CRASH_RESTORE_H
#define SCREEN_CRASH_RESTORE_H

/*
 * Saves the modes of the terminal at @fd and installs the handlers. Call it before curses starts.
 */
void crash_restore_prepare(int fd);
/*
 * Turns the restoring on. @sequence holds the bytes that take the terminal out of our screen modes.
 */
void crash_restore_arm(const char *sequence);
/*
 * Turns the restoring off once curses has restored the terminal, and prints what stderr collected.
 */
void crash_restore_disarm(void);

#endif
