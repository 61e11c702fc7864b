/* Ends every hold on some processes by signals alone, and then repairs them. */
#ifndef HOLDERS_RELEASE_H
#define HOLDERS_RELEASE_H

#include "holders/holders.h"
#include "holders/program.h"

/* Each adds itself to @list, and removes and frees itself when it is over. */
struct release;

void release_start(struct release **list, struct program *program,
		   const struct process_id *processes, size_t count, holders_released_fn *done,
		   void *context);
void release_free(struct release *release);

#endif
