/* Roles for those who learn where the online service runs. From any thread, until the close. */
#ifndef CONTROL_ACTIONS_INFERENCE_H
#define CONTROL_ACTIONS_INFERENCE_H

#include "control/roles/roles.h"

struct control;

/*
 * Makes @processes and their descendants online, node-wide, in place of those that @origin named
 * before; with none it withdraws them. Any configured role beats this. @origin is shown to the
 * operator: "inferred from ORIGIN". Repeating a call costs little. Pid 1 is ignored.
 */
void control_infer_online(struct control *control, const char *origin,
			  const struct process_id *processes, size_t count);

struct role_decision control_judge(struct control *control, const struct process *process);

#endif
