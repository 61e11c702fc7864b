/* Decides who may be held and for how long, places this program's claims, and reports on them. */
#ifndef CONTROL_ACTIONS_CONTROL_H
#define CONTROL_ACTIONS_CONTROL_H

#include "base/loop.h"
#include "hold/client/holders.h"
#include "latency/store/hold_history.h"
#include "snapshot/source.h"

/* Without @holders it refuses to act. @spans may be NULL. Fails on a bad MATCH. */
struct control *control_open(const struct source_context *context, struct loop *loop,
			     struct holders *holders, struct hold_history *hold_history,
			     struct error *error);
/* After the loop's thread has stopped, and before the holders are destroyed. */
void control_close(struct control *control);

/* Fills in roles and holds, so it runs after the processes are known. */
struct source *annotate_source_open(struct control *control);

/* Told on the loop's thread when an operator resumes a job, held or not. @pid 0 is every job. */
typedef void control_resume_fn(void *context, pid_t pid);
void control_watch_resumes(struct control *control, control_resume_fn *tell, void *context);

/* From any thread; the work is done on the loop's. Actions go by the last snapshot observed. */
void control_observe(struct control *control, const struct snapshot *snapshot);
void control_act(struct control *control, const struct action *action);

#endif
