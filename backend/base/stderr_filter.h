/*
 * Lets one thread drop what it prints to stderr. libdrm prints warnings there, which would land in
 * the middle of the console's screen.
 */
#ifndef BASE_STDERR_FILTER_H
#define BASE_STDERR_FILTER_H

/*
 * Replaces the stderr stream with one that can drop a thread's output. Call it before other
 * threads print. That stream has no fileno(): use STDERR_FILENO.
 */
void stderr_filter_install(void);

/* Between these two calls, what the calling thread prints to stderr is dropped. */
void stderr_filter_mute(void);
void stderr_filter_unmute(void);

#endif
