/*
 * The [service NAME] sections of the settings, with their matches compiled and their SLOs parsed.
 * It owns all that it points to, and never changes.
 */
#ifndef CONTROL_SERVICES_SERVICE_CONFIG_H
#define CONTROL_SERVICES_SERVICE_CONFIG_H

#include "base/arena.h"
#include "control/roles/match.h"
#include "qos/settings.h"

/* SLOs in their normal form, "ttft:p99<300ms", so that equal ones are equal as text. */
struct objectives {
	const char **items;
	size_t count;
};

struct service_section {
	const char *name;
	struct match **matches;
	size_t match_count;
	struct text_list latency;     /* as the operator wrote them */
	struct objectives objectives; /* the node's, if the section has none */
	const char *policy;	      /* NULL for the node's */
};

struct service_config {
	struct service_section *sections;
	size_t section_count;
	struct objectives objectives; /* of a service without a section */
	struct arena arena;
};

/* Fails on a bad MATCH or SLO. A pid: match is bound under @root_fd, which may be -1. */
struct service_config *service_config_new(const struct settings *settings, int root_fd,
					  struct error *error);
/* Accepts NULL. */
void service_config_free(struct service_config *config);

/* Returns whether one of the section's `online` keys fits @process. A regex can take seconds. */
bool service_section_covers(const struct service_section *section, const struct process *process);

#endif
