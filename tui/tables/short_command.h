/*
 * Shortens a job's command line for a narrow column. On a GPU node most commands start alike, with
 * the path of one Python, so cutting off the end would leave rows that cannot be told apart.
 */
#ifndef TABLES_SHORT_COMMAND_H
#define TABLES_SHORT_COMMAND_H

#include "qos/strbuf.h"
#include "tables/rows.h"

/* Returns the command that says what the process is: for a multiprocessing worker, its parent's. */
const char *short_command_source(const struct process *process);

/*
 * Returns @row's command without the interpreter and the program's folder. If what differs from
 * another job's command would still not show in @cells, the words before it are left out too.
 */
struct strbuf short_command(const struct process_row *row, int cells);

#endif
