// SPDX-License-Identifier: GPL-2.0
/*
 * A module of its own that keeps a race in QEMU from crashing the guest with "Oops: int3".
 *
 * The kernel patches its running code whenever a static key or a tracepoint is switched. It puts a
 * breakpoint (int3) on the instruction, changes the other bytes, and then replaces the breakpoint.
 * If another emulated CPU translates that code during the last write, QEMU can keep the translation
 * with the breakpoint. The kernel later traps on a breakpoint that is not in memory, which a real
 * CPU never does. This module makes QEMU translate the instruction again, and then runs it.
 */
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include <asm/special_insns.h>
#include <asm/text-patching.h>

#define MAX_TRIES 100

static unsigned int repairs;
module_param(repairs, uint, 0444);
MODULE_PARM_DESC(repairs, "How many stale translations were dropped so far");

/*
 * QEMU drops the translations of any byte that is written, even if its value stays the same. The
 * write is atomic, so it cannot undo a patch that another CPU is making. Code is read-only, and the
 * kernel's write_cr0() refuses to lift that protection. The caller has interrupts off.
 */
static void drop_translations(u8 *code)
{
	unsigned long cr0 = read_cr0();

	asm volatile("mov %[writable], %%cr0; lock orb $0, %[code]; mov %[protected], %%cr0"
		     : [code] "+m"(*code)
		     : [writable] "r"(cr0 & ~X86_CR0_WP), [protected] "r"(cr0)
		     : "memory", "cc");
}

/*
 * A breakpoint that is in memory may belong to a patch that began after the trap, which the kernel
 * handles at the next try. If it keeps trapping to here it is a real one, and the guest must oops.
 */
static bool is_real_breakpoint(u8 *code)
{
	static unsigned int tries;
	u8 opcode;

	if (copy_from_kernel_nofault(&opcode, code, sizeof(opcode)))
		return true;
	tries = opcode == INT3_INSN_OPCODE ? tries + 1 : 0;
	return tries > MAX_TRIES;
}

static int retry_stale_breakpoint(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *registers = ((struct die_args *)data)->regs;
	u8 *code;

	if (event != DIE_INT3 || user_mode(registers))
		return NOTIFY_DONE;
	code = (u8 *)(registers->ip - INT3_INSN_SIZE);
	if (is_real_breakpoint(code))
		return NOTIFY_DONE;
	drop_translations(code);
	registers->ip = (unsigned long)code;
	repairs++;
	return NOTIFY_STOP;
}

static struct notifier_block notifier = { .notifier_call = retry_stale_breakpoint };

static int __init stale_breakpoint_init(void)
{
	return register_die_notifier(&notifier);
}
module_init(stale_breakpoint_init);

MODULE_DESCRIPTION("Recovers from QEMU's stale translations of patched kernel code");
MODULE_LICENSE("GPL");
