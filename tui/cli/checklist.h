/* Prints the results of `doctor` and `selftest`, as a table with one entry for each check. */
#ifndef CLI_CHECKLIST_H
#define CLI_CHECKLIST_H

#include "qos/check.h"

/* Prints the check's state, name, finding and fix on stdout, wrapped to 80 columns. */
void checklist_print(const struct check *check);

#endif
