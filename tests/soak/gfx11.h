/*
 * The checks that only the rig's gfx1100 needs. Its driver halves the compute units of a job in
 * debug mode, and its scheduler is MES, under which two reads of `rls` at once crash the kernel.
 */
#ifndef SOAK_GFX11_H
#define SOAK_GFX11_H

#include "round.h"

/* Ends the request for which `serve` holds the job, and awaits the return of its compute units. */
void gfx11_check_compute_units(struct round *round);

/* Two reads seldom overlap, so the soak counts any read of `rls` as a failure. */
int gfx11_watch_rls(void);
/* Returns whether `rls` was read since the last call. @watch_fd is from gfx11_watch_rls(). */
bool gfx11_was_rls_read(int watch_fd);

#endif
