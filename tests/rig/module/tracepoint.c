// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the kernel from patching its own code whenever a program attaches to the signal_generate
 * tracepoint. QEMU's other CPUs may still run a stale translation of the breakpoint that the kernel
 * uses for a patch, and the guest then oopses with "int3".
 *
 * A tracepoint's first probe flips a static key, and its first and second probe each redirect a
 * static call. Further probes only change a list, so two idle probes stay attached for good.
 */
#include <linux/tracepoint.h>

#include "rig.h"

#define IDLE_PROBES 2

static void ignore_signal(void *data, int number, struct kernel_siginfo *info,
			  struct task_struct *task, int group, int result)
{
}

/* The kernel does not export this tracepoint, so a module has to find it by name. */
static void find_signal_tracepoint(struct tracepoint *tracepoint, void *found)
{
	if (!strcmp(tracepoint->name, "signal_generate"))
		*(struct tracepoint **)found = tracepoint;
}

/* The probes are never removed, so the module's start must not fail after this call. */
void rig_pin_signal_tracepoint(void)
{
	static char identities[IDLE_PROBES]; /* The kernel tells probes apart by their data. */
	struct tracepoint *tracepoint = NULL;

	for_each_kernel_tracepoint(find_signal_tracepoint, &tracepoint);
	if (WARN(!tracepoint, "the kernel has no signal_generate tracepoint\n"))
		return;
	for (int i = 0; i < IDLE_PROBES; i++)
		WARN_ON(tracepoint_probe_register(tracepoint, ignore_signal, &identities[i]));
}
