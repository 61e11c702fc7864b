/*
 * The command `simulate`, which qos/simulation.h declares. It runs the model (model.h) on a trace
 * twice, once with the service alone and once under the chosen policy, and compares the two.
 */
#include "qos/simulation.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/percentile.h"
#include "control/governor/policy_gate.h"
#include "qos/text.h"
#include "snapshot/schema.h"
#include "tools/simulate/model.h"

/* Without --slo, the limits on TTFT and TPOT are this many times their p99 when alone. */
#define DEFAULT_SLO_FACTOR 1.5
/* Under --workload short, the requests arrive this many times as fast. */
#define SHORT_SPEEDUP 10
/*
 * The policy sees every output token, so each one costs time. Beyond this total, the mean of a
 * request is limited, so that a small file cannot run for hours.
 */
#define FREE_OUTPUT_TOKENS 10000000
#define MAX_MEAN_OUTPUT_TOKENS 32768

static const struct {
	const char *name;
	struct step_costs costs;
} workloads[] = {
	[WORKLOAD_LLM] = { "llm", { 6 * NS_PER_MS, 50 * NS_PER_US, 40 * NS_PER_US } },
	[WORKLOAD_SHORT] = { "short", { 2 * NS_PER_MS, 0, 2 * NS_PER_US } },
};

/* The live governor picks one of these forms of `activity` by the signals that it has. */
static const char *const activity_names[] = {
	[EXTRAS_LATENCIES] = "activity",
	[EXTRAS_NONE] = "activity-plain",
	[EXTRAS_PAGE] = "activity-paced",
};

static bool parse_policy(const char *text, struct model_setup *setup, struct error *error)
{
	for (enum model_extras extras = 0; extras < ARRAY_SIZE(activity_names); extras++) {
		if (strcasecmp(text, activity_names[extras]) == 0) {
			setup->config.kind = POLICY_ACTIVITY;
			setup->extras = extras;
			return true;
		}
	}
	setup->is_alone = strcasecmp(text, "always") == 0;
	setup->config.kind = POLICY_OFF;
	return setup->is_alone || strcasecmp(text, "never") == 0 ||
	       policy_config_parse_kind(text, &setup->config.kind, error) ||
	       error_set(error, STATUS_USAGE,
			 "'%.40s' is no policy; give never, always, auto, gate, pace, activity, "
			 "activity-plain, activity-paced, gauge or duty",
			 text);
}

bool simulation_check_policy(const char *text, struct error *error)
{
	struct model_setup setup;

	return parse_policy(text, &setup, error);
}

static bool load_trace(const struct simulation_settings *settings, struct trace *trace,
		       struct error *error)
{
	int fd = text_equal(settings->trace, "-") ? dup(STDIN_FILENO)
						  : open(settings->trace, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_set(error, STATUS_FAILED,
				 "cannot open %s: %s; --trace takes CSV or JSON lines",
				 settings->trace, strerror(errno));
	bool is_read = trace_read(fd, trace, error);

	close(fd);
	return is_read || error_prefix(error, "%s", settings->trace);
}

/* Applies --every and --workload to @trace. */
static void shape_trace(const struct simulation_settings *settings, struct trace *trace)
{
	size_t kept = 0;

	for (size_t i = 0; i < trace->count; i += (size_t)settings->every) {
		struct arrival arrival = trace->arrivals[i];

		if (settings->workload == WORKLOAD_SHORT) {
			arrival.time_ns /= SHORT_SPEEDUP;
			arrival.output_tokens = 1;
		}
		trace->arrivals[kept++] = arrival;
	}
	trace->count = kept;
}

static bool check_output_tokens(const struct trace *trace, const char *path, struct error *error)
{
	struct arrival longest = { 0 };
	uint64_t total = 0;

	for_each(arrival, trace->arrivals, trace->count) {
		total += arrival->output_tokens;
		if (arrival->output_tokens > longest.output_tokens)
			longest = *arrival;
	}
	if (total <= FREE_OUTPUT_TOKENS || total <= MAX_MEAN_OUTPUT_TOKENS * (uint64_t)trace->count)
		return true;
	return error_set(error, STATUS_FAILED,
			 "%s: its output tokens pass the limit of %d in all and %d a request on "
			 "average; leave out the longest requests, such as line %u",
			 path, FREE_OUTPUT_TOKENS, MAX_MEAN_OUTPUT_TOKENS, longest.line);
}

static int compare_reals(const void *one, const void *other)
{
	return COMPARE(*(const double *)one, *(const double *)other);
}

/* Returns the p99 of @metric, which is unknown if no request has that metric. */
static struct opt_real find_p99_ms(const struct request_progress *requests, size_t count,
				   enum metric metric)
{
	double *values = memory_alloc(count, sizeof(*values));
	struct opt_real p99_ms = { 0 };
	size_t used = 0;

	for_each(request, requests, count) {
		if (metric == METRIC_REQUEST)
			values[used++] = (double)(request->last_ns - request->begin_ns);
		else if (metric == METRIC_TTFT)
			values[used++] = (double)(request->first_ns - request->begin_ns);
		else if (request->tokens > 1)
			values[used++] = request_progress_tpot_ns(request);
	}
	array_sort(values, used, sizeof(*values), compare_reals);
	if (used)
		p99_ms = known_real(values[percentile_rank(99, (int64_t)used) - 1] / NS_PER_MS);
	free(values);
	return p99_ms;
}

static struct opt_real percent(int64_t part, int64_t whole)
{
	return known_real(100 * (double)part / (double)whole);
}

/* Returns the percentage of the requests that met every limit. */
static struct opt_real find_attainment(const struct model_setup *setup,
				       const struct model_outcome *outcome)
{
	int64_t met = 0;

	for_each(request, outcome->requests, setup->trace->count)
		met += !policy_gate_is_miss(&setup->config, request, request->last_ns);
	return percent(met, (int64_t)setup->trace->count);
}

static struct simulated_metric *metric_of(struct simulation *result, enum metric metric)
{
	if (metric == METRIC_REQUEST)
		return &result->request;
	return metric == METRIC_TTFT ? &result->ttft : &result->tpot;
}

/* Runs the service alone. Unless --slo was given, this also sets the limits in @setup. */
static void run_alone(struct model_setup *setup, struct simulation *result)
{
	struct model_setup alone = *setup;
	bool has_slo = policy_config_has_slo(&setup->config);

	alone.is_alone = true;
	alone.config.kind = POLICY_OFF;
	struct model_outcome outcome = model_run(&alone);

	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		struct opt_real p99_ms = find_p99_ms(outcome.requests, setup->trace->count, metric);

		metric_of(result, metric)->alone_p99_ms = p99_ms;
		if (!has_slo && metric != METRIC_REQUEST && p99_ms.known) {
			struct slo slo = { metric, 99,
					   llround(DEFAULT_SLO_FACTOR * p99_ms.value * NS_PER_MS) };

			policy_config_set_slos(&setup->config, &slo, 1);
		}
	}
	result->alone_attainment_percent = find_attainment(setup, &outcome);
	result->clairvoyant_kept_percent = percent(outcome.usable_idle_ns, outcome.duration_ns);
	free(outcome.requests);
}

static void run_governed(const struct model_setup *setup, struct simulation *result)
{
	struct model_outcome outcome = model_run(setup);

	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		struct simulated_metric *figures = metric_of(result, metric);

		figures->p99_ms = find_p99_ms(outcome.requests, setup->trace->count, metric);
		if (setup->config.limits_ns[metric])
			figures->limit_ms =
				known_real((double)setup->config.limits_ns[metric] / NS_PER_MS);
		if (metric != METRIC_REQUEST && figures->p99_ms.known)
			result->p99_ratio = known_real(
				fmax(result->p99_ratio.value,
				     figures->p99_ms.value / figures->alone_p99_ms.value));
	}
	result->duration_s = known_real((double)outcome.duration_ns / NS_PER_S);
	result->attainment_percent = find_attainment(setup, &outcome);
	result->offline_kept_percent = percent(outcome.offline_ns, outcome.duration_ns);
	result->toggles = outcome.toggles;
	result->toggles_per_s = known_real((double)outcome.toggles / result->duration_s.value);
	free(outcome.requests);
}

static bool read_setup(const struct settings *settings, struct model_setup *setup,
		       struct error *error)
{
	const struct simulation_settings *given = &settings->simulation;

	*setup = (struct model_setup){
		.costs = workloads[given->workload].costs,
		.config.toggle_ns = given->toggle_cost_ns,
		.min_run_ns = policy_config_min_run_ns(settings, false, false),
	};
	if (!given->trace)
		return error_set(error, STATUS_USAGE, "no trace was named; give --trace FILE");
	return parse_policy(given->policy ? given->policy : "auto", setup, error) &&
	       policy_config_read(settings, &setup->config, error);
}

static const char *name_policy(const struct model_setup *setup)
{
	if (setup->config.kind == POLICY_OFF)
		return setup->is_alone ? "always" : "never";
	if (setup->config.kind == POLICY_ACTIVITY)
		return activity_names[setup->extras];
	return enum_word(&policy_names, setup->config.kind);
}

bool simulation_run(const struct settings *settings, struct simulation *result, struct error *error)
{
	struct model_setup setup;
	struct trace trace = { 0 };

	if (!read_setup(settings, &setup, error) ||
	    !load_trace(&settings->simulation, &trace, error))
		return false;
	shape_trace(&settings->simulation, &trace);
	if (!check_output_tokens(&trace, settings->simulation.trace, error)) {
		free(trace.arrivals);
		return false;
	}
	setup.trace = &trace;
	*result = (struct simulation){
		.policy = name_policy(&setup),
		.workload = workloads[settings->simulation.workload].name,
		.simulated = true,
		.requests = (int64_t)trace.count,
		.toggle_cost_ms = known_real((double)setup.config.toggle_ns / NS_PER_MS),
	};
	run_alone(&setup, result);
	run_governed(&setup, result);
	free(trace.arrivals);
	return true;
}

static const struct schema_field metric_fields[] = {
	FIELD(struct simulated_metric, p99_ms),
	FIELD(struct simulated_metric, alone_p99_ms),
	FIELD(struct simulated_metric, limit_ms),
};
static const struct schema metric_schema = SCHEMA(struct simulated_metric, metric_fields);

static const struct schema_field result_fields[] = {
	FIELD(struct simulation, simulated),
	FIELD(struct simulation, policy),
	FIELD(struct simulation, workload),
	FIELD(struct simulation, requests),
	FIELD(struct simulation, duration_s),
	FIELD(struct simulation, toggle_cost_ms),
	FIELD(struct simulation, attainment_percent),
	FIELD(struct simulation, alone_attainment_percent),
	FIELD(struct simulation, p99_ratio),
	FIELD(struct simulation, offline_kept_percent),
	FIELD(struct simulation, clairvoyant_kept_percent),
	FIELD(struct simulation, toggles),
	FIELD(struct simulation, toggles_per_s),
	FIELD_STRUCT(FIELD_OBJECT, struct simulation, request, metric_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct simulation, ttft, metric_schema),
	FIELD_STRUCT(FIELD_OBJECT, struct simulation, tpot, metric_schema),
};
static const struct schema result_schema = SCHEMA(struct simulation, result_fields);

char *simulation_to_json(const struct simulation *result)
{
	return schema_to_json(&result_schema, result, false);
}
