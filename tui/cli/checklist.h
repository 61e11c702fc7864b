#ifndef CLI_CHECKLIST_H
#define CLI_CHECKLIST_H

#include "qos/check.h"

/* State, name, finding and fix, wrapped to 80 columns. */
void checklist_print(const struct check *check);

#endif
