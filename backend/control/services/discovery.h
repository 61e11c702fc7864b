/*
 * One pass of finding the services, which the files of this folder share. grouping.c puts the
 * online processes into groups, naming.c names those, and source_routing.c says which sources count
 * for each. services.c runs the three in that order.
 */
#ifndef CONTROL_SERVICES_DISCOVERY_H
#define CONTROL_SERVICES_DISCOVERY_H

#include "control/services/services.h"

/* A latency source other than the gate, and the processes that are known to be behind it. */
struct known_source {
	struct input_name names;
	const struct process_id *servers;
	size_t server_count;
	bool is_simulated;
};

/* The processes of one service. */
struct service_group {
	const struct service_section *section; /* NULL without one */
	/* The gate client or the source that its processes are behind, or NULL for a plain job. */
	const void *anchor;
	struct process **members; /* by pid */
	size_t member_count;
	const char *name;
};

struct discovery {
	struct snapshot *draft;
	const struct service_config *config;
	struct known_source *sources;
	size_t source_count;
	const struct process **clients; /* of the gate */
	size_t client_count;
	/* The sections' groups come first, in their order. draft->services gets the same order. */
	struct service_group *groups;
	size_t group_count;
	struct arena arena; /* for what the snapshot does not keep */
};

/* Returns how many generations @ancestor is above @process, which is 0 for itself, or else -1. */
int discovery_find_depth(const struct process *process, struct process_id ancestor);
/* Returns the depth of the nearest of the source's servers, or -1. */
int discovery_find_server_depth(const struct process *process, const struct known_source *source);
bool discovery_section_lists(const struct service_section *section,
			     const struct known_source *source);

void grouping_run(struct discovery *discovery);
void naming_run(struct discovery *discovery);
/* This needs draft->services, with their names and GPUs. */
void source_routing_run(struct discovery *discovery);

#endif
