/* Puts the decision of a service's policy into words, for the status and the log. */
#ifndef CONTROL_GOVERNOR_DECISION_TEXT_H
#define CONTROL_GOVERNOR_DECISION_TEXT_H

#include "control/governor/service_list.h"

/* Returns the reason alone. */
const char *decision_text_brief(const struct governed_service *service);
/* Returns the reason, with what limits the acting policy and why a better one is not acting. */
const char *decision_text_full(const struct governed_service *service, struct arena *arena);
/* Returns which signal is missing, whatever the policy has decided. */
const char *decision_text_no_signal(const struct governed_service *service, struct arena *arena);

#endif
