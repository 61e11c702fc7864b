/* Waits for what a round expects while watching its bystanders, and ends it with a verdict. */
#ifndef SOAK_VERDICT_H
#define SOAK_VERDICT_H

#include "round.h"

typedef bool round_condition(struct round *round, struct rank *rank);

/* Ends every process of the round, and exits with the verdict. */
_Noreturn void verdict_give(struct round *round, enum verdict verdict);
/* Prints @what, the plan and the state of the round's processes, and then gives the verdict. */
_Noreturn void verdict_fail(struct round *round, enum verdict verdict, const char *what);
/* Fails the round if a process that nobody asked to hold is traced, has a holder or has died. */
void verdict_check_bystanders(struct round *round);
/* Fails the round with the verdict @otherwise unless the condition is met in time. */
void verdict_await(struct round *round, struct rank *rank, round_condition *is_met,
		   enum verdict otherwise, const char *what);
/* Waits until the rank has all its queues on the hardware and completes packets. */
void verdict_await_running(struct round *round, struct rank *rank, const char *what);
/* Waits until the rank has exited and has been reaped. */
void verdict_await_exit(struct round *round, struct rank *rank);
/* Waits until the command that the round started last has ended. */
void verdict_await_command(struct round *round, enum verdict otherwise, const char *what);
void verdict_await_no_holder(struct round *round, struct rank *rank);
/* A call that meets a hung scheduler fails, with no holder too, and gpu-job then gives up. */
bool verdict_gave_up_on_gpu(const struct round *round, const struct rank *rank);

#endif
