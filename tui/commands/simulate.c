/*
 * `gputop-qos simulate` runs a governor policy on a trace of requests and a modelled GPU. The
 * backend runs the model; this file prints its result as a table or as JSON. commands/commands.h
 * declares the command, and the table in commands/commands.c lists it.
 */
#include <stdio.h>
#include <stdlib.h>

#include "commands/commands.h"
#include "qos/simulation.h"
#include "qos/text.h"
#include "tables/format.h"

static void print_metric(const char *name, const struct simulated_metric *metric)
{
	if (!metric->p99_ms.known)
		return;
	printf("%-14s %10s %10s %6.2fx %10s\n", name, format_latency(metric->p99_ms).text,
	       format_latency(metric->alone_p99_ms).text,
	       metric->p99_ms.value / metric->alone_p99_ms.value,
	       metric->limit_ms.known ? format_latency(metric->limit_ms).text : "none");
}

static void print_report(const struct simulation *result)
{
	printf("A model, not a measurement: one GPU, half speed when shared, %s a toggle.\n",
	       format_latency(result->toggle_cost_ms).text);
	printf("Policy %s on %lld %s request%s over %.1f s.\n\n", result->policy,
	       (long long)result->requests, result->workload, text_plural((size_t)result->requests),
	       result->duration_s.value);
	printf("SLO attainment %9.2f%%  (alone: %.2f%%)\n", result->attainment_percent.value,
	       result->alone_attainment_percent.value);
	printf("Offline kept   %9.2f%%  (idle gaps alone could give %.2f%%)\n",
	       result->offline_kept_percent.value, result->clairvoyant_kept_percent.value);
	printf("Toggles        %10.2f  a second (%lld in all)\n\n", result->toggles_per_s.value,
	       (long long)result->toggles);
	printf("%-14s %10s %10s %7s %10s\n", "", "P99", "ALONE", "RATIO", "LIMIT");
	print_metric("First token", &result->ttft);
	print_metric("Per token", &result->tpot);
	print_metric("Whole request", &result->request);
}

static int run_simulate(const struct invocation *invocation, struct error *error)
{
	struct simulation result;

	if (!simulation_run(invocation->settings, &result, error))
		return (int)error->status;
	if (!invocation->settings->json) {
		print_report(&result);
		return STATUS_DONE;
	}
	char *json = simulation_to_json(&result);

	puts(json);
	free(json);
	return STATUS_DONE;
}

const struct command simulate_command = {
	.name = "simulate",
	.usage = "--trace FILE [--every N] [--policy POLICY] [--json]",
	.summary = "Replay request arrivals against the governor in a modelled GPU.",
	.examples = {
		{ "simulate --trace requests.csv",
		  "Predict what the governor would do with that traffic." },
		{ "simulate --trace requests.csv --policy pace --slo 'tpot:p99<40ms'",
		  "Try one policy against one objective." },
	},
	.options = "slo linger min-run",
	.run = run_simulate,
};
