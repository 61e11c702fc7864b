/*
 * The commands that need a TARGET resolved before they do their work: `targets`, which lists them,
 * and `governor`. The code is in backend/tools/targets/.
 */
#ifndef QOS_TARGETS_H
#define QOS_TARGETS_H

#include "qos/admin.h"

/*
 * Calls @report with each TARGET that names a live job: every job label once, and then every pid.
 * It takes no lock of the driver's, so a shell can call it at each press of Tab.
 */
bool targets_list(const struct settings *settings, void (*report)(const char *target),
		  struct error *error);

/*
 * Does what admin_client_run_command() does, for each job that the TARGET @text names, or for the
 * whole node if that is NULL. The result lists the jobs for which it worked, and is NULL if there
 * are none.
 * @error is set if it failed for any.
 */
const struct snapshot *targets_run_governor_command(const struct settings *settings,
						    enum admin_verb verb, const char *text,
						    struct error *error);

#endif
