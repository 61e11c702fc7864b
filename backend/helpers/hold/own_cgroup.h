/*
 * Moves the holder out of the cgroups in which its caller started it. Where that is not allowed, as
 * in most containers, the holder stays, and tools/oneshot/caller_cgroup.h tells the operator.
 */
#ifndef HELPERS_HOLD_OWN_CGROUP_H
#define HELPERS_HOLD_OWN_CGROUP_H

/* Under cgroup v1 a frozen process cannot even be killed, which would defeat the watchdog. */
void own_cgroup_leave_freezer(void);

/*
 * Moves the holder and its supervisor to the top of every hierarchy. systemd and Slurm end whatever
 * is left in the cgroup of a unit or step, and would end a hold that is meant to outlast its
 * caller. The kernel can take tens of milliseconds over this.
 */
void own_cgroup_leave_all(void);

#endif
