/*
 * Finds the node's services for each snapshot: which online processes belong together, and which
 * latency sources and gate clients count for each. The result is snapshot->services, from which the
 * latency store and the governor learn all that they know of services.
 *
 * Unless its comment says otherwise, a function belongs to the sampler thread, since finding the
 * services runs the user's regular expressions.
 */
#ifndef CONTROL_SERVICES_SERVICES_H
#define CONTROL_SERVICES_SERVICES_H

#include "control/services/service_config.h"
#include "latency/store/listener.h"
#include "snapshot/source.h"

/* Takes over @config. */
struct services *services_new(struct service_config *config);
void services_free(struct services *services);
/* Takes over @config in place of the present one. */
void services_set_config(struct services *services, struct service_config *config);

/* Records the processes that listen behind the URL @source, in place of those from before. */
void services_set_servers(struct services *services, const char *source,
			  const struct process_id *servers, size_t count);
/*
 * Records that the demo measures the latency @source in the process @server. That is no source of
 * its service's own, so that the real sources that are tried out on the demo still count.
 */
void services_add_simulated_source(struct services *services, const char *source,
				   struct process_id server);
/*
 * Hands over the gate's peers, as the processes of @peers, which is retained. Those whose role is
 * offline have been refused. Any thread may call this, and it takes no lock.
 */
void services_offer_gate_peers(struct services *services, const struct snapshot *peers);

/* Sets draft->services and each process's service. The roles must have been assigned. */
void services_find(struct services *services, const struct input_name *inputs, size_t count,
		   struct snapshot *draft);

/* Returns the source that says how each service meets its SLOs. It follows the latency source. */
struct source *services_slo_source(struct services *services);

#endif
