#include "control/actions/inference.h"

#include "control/actions/control_private.h"

void control_infer_online(struct control *control, const char *origin,
			  const struct process_id *processes, size_t count)
{
	roles_infer(control->roles, origin, processes, count);
}

struct role_decision control_judge(struct control *control, const struct process *process)
{
	return roles_decide(control->roles, process);
}
