/* Each returns the exit status. */
#ifndef VERBS_MODES_H
#define VERBS_MODES_H

#include "probe/launch.h"

int survey_mode_run(void);
int probe_mode_run(char *const arguments[LAUNCH_ARGUMENTS]);

#endif
