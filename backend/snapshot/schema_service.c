/*
 * The JSON keys of a service (qos/service.h), as tables that snapshot/schema.h explains and
 * declares. The keys are public: scripts and recordings depend on them.
 */
#include "qos/service.h"
#include "snapshot/schema.h"

static const struct schema_field service_slo_fields[] = {
	FIELD(struct service_slo, source),
	FIELD_WORD(struct service_slo, metric, metric_names),
	FIELD_STRUCT(FIELD_INLINE, struct service_slo, status, slo_schema),
};
static const struct schema service_slo_schema = SCHEMA(struct service_slo, service_slo_fields);

static const struct schema_field service_fields[] = {
	FIELD(struct service, name),
	FIELD(struct service, configured),
	FIELD_ARRAY(FIELD_LIST, struct service, pids, pid_count, int_schema),
	FIELD_ARRAY(FIELD_LIST, struct service, gpus, gpu_count, int_schema),
	FIELD_ARRAY(FIELD_LIST, struct service, shares_with, shares_with_count, int_schema),
	FIELD_ARRAY(FIELD_LIST, struct service, sources, source_count, text_schema),
	FIELD_ARRAY(FIELD_LIST, struct service, gate_clients, gate_client_count, int_schema),
	FIELD(struct service, has_own_source),
	FIELD_ARRAY(FIELD_LIST, struct service, objectives, objective_count, text_schema),
	FIELD(struct service, slo_met),
	FIELD_STRUCT(FIELD_POINTER, struct service, worst_slo, service_slo_schema),
	FIELD(struct service, configured_policy),
	FIELD(struct service, policy),
	FIELD(struct service, holding),
	FIELD(struct service, reason),
	FIELD(struct service, alarm),
	FIELD(struct service, in_flight),
};
const struct schema service_schema = SCHEMA(struct service, service_fields);
