/*
 * The test behind `rdma-probe`: it connects RDMA queue pairs (QPs), echoes verified messages over
 * them, and reports the round-trip times or the step that failed. docs/rdma.md lists the steps. The
 * members of the report's structs are the keys of its JSON.
 */
#ifndef HELPERS_VERBS_PROBE_H
#define HELPERS_VERBS_PROBE_H

#include <signal.h>

#include "qos/probe.h"
#include "qos/rdma.h"

enum probe_mode {
	PROBE_LOOPBACK, /* both ends are in this process, on one port */
	PROBE_CLIENT,
	PROBE_SERVER
};
extern const struct enum_names probe_mode_names;

/* A server only echoes, so its times are unknown. */
struct probe_times {
	int64_t round_trips;
	struct opt_real min_us, p50_us, p90_us, p99_us, max_us;
};

struct probe_qp {
	int64_t lqpn;	     /* the local QP number */
	struct opt_int rqpn; /* the remote one */
	enum qp_state state; /* at the end */
	struct probe_times times;
};

struct probe_failure {
	const char *step; /* "resources", "init", "exchange", "rtr", "rts", "measure" or "result" */
	const char *cause;
	struct opt_int lqpn;
	struct opt_int completion_status, vendor_code;
};

/* After a failure, whatever the probe had not yet found out is NULL or unknown. */
struct probe_report {
	enum probe_mode mode;
	const char *device, *link_layer, *gid, *peer;
	struct opt_int port, gid_index, lid, mtu_bytes;
	int size_bytes;
	struct probe_times times; /* of all QPs together */
	struct probe_qp *qps;	  /* in a loopback test, only the QPs that send first */
	size_t qp_count;
	struct probe_failure *failure; /* NULL if it passed */
	struct arena *arena;
};

struct probe_request {
	const struct probe_settings *settings;
	const char *listen;		       /* ADDRESS[:PORT]; NULL unless it is the server */
	void (*announce)(const char *address); /* called once a server listens */
	const volatile sig_atomic_t *stop;     /* ends the probe once it is not 0 */
};

/*
 * Runs the probe. A failed test still has a report. It returns NULL, with @error set, only if the
 * request's options are invalid.
 */
struct probe_report *probe_run(const struct probe_request *request, struct error *error);
/* Returns one line, which the caller frees. */
char *probe_report_to_json(const struct probe_report *report);
void probe_report_free(struct probe_report *report);

#endif
