#include "hold/signals/signal_watch.h"

#include <errno.h>
#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "hold/signals/btf.h"
#include "qos/memory.h"

/* The program is given the tracepoint's arguments as an array of 64-bit numbers. */
#define ARGUMENT_SIGNAL 0
#define ARGUMENT_TASK 16
#define ARGUMENT_RESULT 32
#define RESULT_IGNORED 1 /* the kernel's TRACE_SIGNAL_IGNORED */

/* The program's one variable, on its stack. */
#define VARIABLE (-4)
/* A jump with this offset goes to the program's end; load_program() fills in the distance. */
#define TO_END INT16_MAX

#define INSTRUCTION(code_, target, source, offset, number)                                         \
	{                                                                                          \
		.code = (code_), .dst_reg = (target), .src_reg = (source), .off = (offset),        \
		.imm = (number)                                                                    \
	}
#define LOAD(size, target, source, offset)                                                         \
	INSTRUCTION(BPF_LDX | BPF_MEM | (size), target, source, offset, 0)
#define COMPUTE(operation, target, number)                                                         \
	INSTRUCTION(BPF_ALU64 | (operation), target, 0, 0, number)
#define COMBINE(operation, target, source)                                                         \
	INSTRUCTION(BPF_ALU64 | BPF_X | (operation), target, source, 0, 0)
#define END_IF(comparison, target, number)                                                         \
	INSTRUCTION(BPF_JMP | (comparison), target, 0, TO_END, number)
#define CALL(function) INSTRUCTION(BPF_JMP | BPF_CALL, 0, 0, 0, function)

/* The kernel refuses a request whose unused bytes are not zero, so callers memset() it. */
static int call_bpf(enum bpf_cmd command, union bpf_attr *request)
{
	return (int)syscall(SYS_bpf, command, request, sizeof(*request));
}

static int create_map(size_t value_bytes)
{
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	request.map_type = BPF_MAP_TYPE_ARRAY;
	request.key_size = sizeof(uint32_t);
	request.value_size = (uint32_t)value_bytes;
	request.max_entries = 1;
	return call_bpf(BPF_MAP_CREATE, &request);
}

static int load_program(int map_fd, pid_t pid, int tgid_offset)
{
	struct bpf_insn program[] = {
		/* if (result == IGNORED || signal > LAST_SIGNAL) return; */
		LOAD(BPF_DW, BPF_REG_2, BPF_REG_1, ARGUMENT_RESULT),
		END_IF(BPF_JEQ, BPF_REG_2, RESULT_IGNORED),
		LOAD(BPF_DW, BPF_REG_6, BPF_REG_1, ARGUMENT_SIGNAL),
		END_IF(BPF_JGT, BPF_REG_6, SIGNAL_WATCH_LAST_SIGNAL),
		/* if (task->tgid != pid) return; */
		LOAD(BPF_DW, BPF_REG_3, BPF_REG_1, ARGUMENT_TASK),
		COMPUTE(BPF_ADD, BPF_REG_3, tgid_offset),
		COMBINE(BPF_MOV, BPF_REG_1, BPF_REG_10),
		COMPUTE(BPF_ADD, BPF_REG_1, VARIABLE),
		COMPUTE(BPF_MOV, BPF_REG_2, sizeof(pid)),
		CALL(BPF_FUNC_probe_read),
		LOAD(BPF_W, BPF_REG_1, BPF_REG_10, VARIABLE),
		END_IF(BPF_JNE, BPF_REG_1, pid),
		/* counts = map[0]; if (!counts) return; */
		INSTRUCTION(BPF_ST | BPF_MEM | BPF_W, BPF_REG_10, 0, VARIABLE, 0),
		INSTRUCTION(BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, 0, map_fd),
		{ 0 }, /* the second half of that 64-bit load */
		COMBINE(BPF_MOV, BPF_REG_2, BPF_REG_10),
		COMPUTE(BPF_ADD, BPF_REG_2, VARIABLE),
		CALL(BPF_FUNC_map_lookup_elem),
		END_IF(BPF_JEQ, BPF_REG_0, 0),
		/* counts[signal]++, atomically; */
		COMPUTE(BPF_LSH, BPF_REG_6, 2),
		COMBINE(BPF_ADD, BPF_REG_0, BPF_REG_6),
		COMPUTE(BPF_MOV, BPF_REG_1, 1),
		INSTRUCTION(BPF_STX | BPF_XADD | BPF_W, BPF_REG_0, BPF_REG_1, 0, 0),
		/* return 0; */
		COMPUTE(BPF_MOV, BPF_REG_0, 0),
		INSTRUCTION(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};
	const struct bpf_insn *end = &program[ARRAY_SIZE(program) - 2];
	union bpf_attr request;

	for_each(instruction, program, ARRAY_SIZE(program))
		if (instruction->off == TO_END)
			instruction->off = (int16_t)(end - (instruction + 1));
	memset(&request, 0, sizeof(request));
	request.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	request.insns = (uintptr_t)program;
	request.insn_cnt = ARRAY_SIZE(program);
	/* The kernel lets only GPL-compatible programs read its memory. This is its name for MIT.
	 */
	request.license = (uintptr_t) "Dual MIT/GPL";
	strcpy(request.prog_name, "gputop_qos_hold"); // NOLINT(*insecureAPI*): it fits exactly
	return call_bpf(BPF_PROG_LOAD, &request);
}

/* The program stays attached for as long as the returned descriptor is open. */
static int attach_program(int program_fd)
{
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	request.raw_tracepoint.name = (uintptr_t) "signal_generate";
	request.raw_tracepoint.prog_fd = (uint32_t)program_fd;
	return call_bpf(BPF_RAW_TRACEPOINT_OPEN, &request);
}

bool signal_watch_open(struct signal_watch *watch, pid_t pid, struct error *error)
{
	int tgid_offset = btf_member_offset(BTF_PATH, "task_struct", "tgid"), program_fd;

	*watch = (struct signal_watch){ 0 };
	if (tgid_offset < 0)
		return error_set(error, STATUS_FAILED,
				 "cannot read " BTF_PATH
				 ": %s; use a kernel that is built with CONFIG_DEBUG_INFO_BTF",
				 strerror(-tgid_offset));
	watch->map_fd = create_map(sizeof(watch->seen));
	program_fd = watch->map_fd < 0 ? -1 : load_program(watch->map_fd, pid, tgid_offset);
	watch->link_fd = program_fd < 0 ? -1 : attach_program(program_fd);
	files_close(&program_fd);
	watch->is_open = watch->link_fd >= 0;
	if (watch->is_open)
		return true;
	files_close(&watch->map_fd);
	return error_set(error, STATUS_FAILED,
			 "the kernel refuses our BPF program: %s; allow the bpf system call, with "
			 "CAP_BPF and CAP_PERFMON or with CAP_SYS_ADMIN",
			 strerror(errno));
}

uint64_t signal_watch_read(struct signal_watch *watch)
{
	uint32_t key = 0, counts[ARRAY_SIZE(watch->seen)] = { 0 };
	union bpf_attr request;
	uint64_t signals = 0;

	memset(&request, 0, sizeof(request));
	request.map_fd = (uint32_t)watch->map_fd;
	request.key = (uintptr_t)&key;
	request.value = (uintptr_t)counts;
	if (!watch->is_open || call_bpf(BPF_MAP_LOOKUP_ELEM, &request))
		return 0;
	for (int signal = 1; signal <= SIGNAL_WATCH_LAST_SIGNAL; signal++)
		if (counts[signal] != watch->seen[signal])
			signals |= SIGNAL_BIT(signal);
	memcpy(watch->seen, counts, sizeof(counts));
	return signals;
}

void signal_watch_close(struct signal_watch *watch)
{
	if (watch->is_open) {
		close(watch->link_fd);
		close(watch->map_fd);
	}
	watch->is_open = false;
}
