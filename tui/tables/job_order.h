/*
 * The order of the jobs on the main screen, until the operator sorts by a column. The service comes
 * first, and the jobs that are most likely to be slowing it follow.
 */
#ifndef TABLES_JOB_ORDER_H
#define TABLES_JOB_ORDER_H

#include "tables/rows.h"

/* Returns the *@count rows of whole jobs, in that order. Release the array with free(). */
const struct process_row **job_order_list(const struct rows *rows, size_t *count);

#endif
