/*
 * A service in a snapshot: a set of online processes with its own latency sources, SLOs and policy.
 * It is protected only on the GPUs on which it has queues. control/services/ finds the services.
 */
#ifndef QOS_SERVICE_H
#define QOS_SERVICE_H

#include "qos/gpu_set.h"
#include "qos/latency.h"

/*
 * This latency source has the requests of all the gate's clients. While those belong to different
 * services, each service also has a source whose name is the prefix and its own name.
 */
#define GATE_SOURCE "gate"
#define GATE_SOURCE_PREFIX GATE_SOURCE ":"

/* One SLO of a service, as one latency series measures it. */
struct service_slo {
	const char *source;
	enum metric metric;
	struct slo_status status;
};

struct service {
	const char *name; /* no other service in the snapshot has it */
	bool configured;  /* a [service NAME] section describes it */
	int *pids;	  /* its GPU processes, rising */
	size_t pid_count;
	int *gpus; /* the indices of the GPUs on which they have queues, rising */
	size_t gpu_count;
	int *shares_with; /* the other processes with queues on those GPUs, rising */
	size_t shares_with_count;

	/* These are the latency sources and the pids of the gate clients that count for it. */
	const char **sources;
	size_t source_count;
	int *gate_clients;
	size_t gate_client_count;
	/* Without a source of its own, it goes by those that lead to no process. */
	bool has_own_source;

	const char **objectives; /* its SLOs: "ttft:p99<300ms" */
	size_t objective_count;
	/* False if any SLO is missed. It is unknown without an SLO, or while none is measured. */
	struct opt_bool slo_met;
	/* A missed SLO comes first, and then the one nearest its limit. NULL if there is none. */
	struct service_slo *worst_slo;

	const char *configured_policy; /* its section's `governor`, or NULL for the node's */
	/* The governor sets the rest while it is on. */
	const char *policy;	  /* the one that acts, or NULL if none does */
	bool holding;		  /* an offline job is suspended for its sake */
	const char *reason;	  /* why offline work is suspended, or may run */
	const char *alarm;	  /* NULL unless the operator should look */
	struct opt_int in_flight; /* its requests, as the acting policy counts them */
};

/* Returns whether the latency source named @source counts for @service. */
bool service_has_source(const struct service *service, const char *source);
bool service_has_process(const struct service *service, int pid);
struct gpu_set service_gpus(const struct service *service);

/* Returns whether @one is in a worse way than @other, in the order of a service's worst_slo. */
bool slo_status_is_worse(const struct slo_status *one, const struct slo_status *other);

#endif
