/* Ends every hold on some processes by signals alone, and then repairs them. */
#ifndef HOLD_CLIENT_FORCE_RESUME_H
#define HOLD_CLIENT_FORCE_RESUME_H

#include "hold/client/holder_process.h"
#include "hold/client/holders.h"

/* Each adds itself to @list, and removes and frees itself when it is over. */
struct force_resume;

void force_resume_start(struct force_resume **list, struct holder_launcher *launcher,
			const struct process_id *processes, size_t count, holders_released_fn *done,
			void *context);
void force_resume_free(struct force_resume *release);

#endif
