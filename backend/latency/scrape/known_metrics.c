#include "latency/scrape/known_metrics.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "latency/store/field_name.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

#define LONGEST_SPEC 1024

// clang-format off
static const struct metric_family known_families[] = {
	{ PURPOSE_REQUEST, .name = "vllm:e2e_request_latency_seconds" },
	{ PURPOSE_TTFT, .name = "vllm:time_to_first_token_seconds" },
	{ PURPOSE_TPOT, .name = "vllm:inter_token_latency_seconds" },
	{ PURPOSE_TPOT, .name = "vllm:time_per_output_token_seconds" },
	{ PURPOSE_TPOT, .name = "vllm:request_time_per_output_token_seconds", .is_counted_late = true },
	{ PURPOSE_RUNNING, .name = "vllm:num_requests_running", .refresh = GAUGE_AFTER_STEP },
	{ PURPOSE_QUEUED, .name = "vllm:num_requests_waiting" },
	{ PURPOSE_TOKENS, .name = "vllm:generation_tokens_total" },

	{ PURPOSE_REQUEST, .name = "sglang:e2e_request_latency_seconds" },
	{ PURPOSE_TTFT, .name = "sglang:time_to_first_token_seconds" },
	{ PURPOSE_TPOT, .name = "sglang:inter_token_latency_seconds" },
	{ PURPOSE_TPOT, .name = "sglang:time_per_output_token_seconds" },
	/* With priority scheduling, the total has priority="". Its parts serve if it is missing. */
	{ PURPOSE_RUNNING, .name = "sglang:num_running_reqs", .is_repeated_by_ranks = true,
	  .part_label = "priority", .refresh = GAUGE_EVERY_40_STEPS },
	{ PURPOSE_RUNNING, .name = "sglang:num_running_reqs", .is_repeated_by_ranks = true,
	  .refresh = GAUGE_EVERY_40_STEPS },
	{ PURPOSE_QUEUED, .name = "sglang:num_queue_reqs", .is_repeated_by_ranks = true,
	  .part_label = "priority" },
	{ PURPOSE_QUEUED, .name = "sglang:num_queue_reqs", .is_repeated_by_ranks = true },
	/* SGLang's generation_tokens_total leaves out the requests that are still running. */
	{ PURPOSE_TOKENS, .name = "sglang:inter_token_latency_seconds_count" },

	{ PURPOSE_REQUEST, .name = "tgi_request_duration" },
	{ PURPOSE_TPOT, .name = "tgi_request_mean_time_per_token_duration", .is_counted_late = true },
	{ PURPOSE_RUNNING, .name = "tgi_batch_current_size", .refresh = GAUGE_AFTER_STEP },
	{ PURPOSE_QUEUED, .name = "tgi_queue_size" },

	{ PURPOSE_REQUEST, .name = "nv_inference_request_summary_us", .model_label = "model" },
	{ PURPOSE_REQUEST, .name = "nv_inference_request_duration_us",
	  .count_name = "nv_inference_request_success", .model_label = "model" },
	{ PURPOSE_TTFT, .name = "nv_inference_first_response_histogram_ms", .model_label = "model" },
	{ PURPOSE_QUEUED, .name = "nv_inference_pending_request_count" },

	{ PURPOSE_TPOT, .name = "llamacpp:tokens_predicted_seconds_total",
	  .count_name = "llamacpp:tokens_predicted_total", .is_counted_late = true },
	{ PURPOSE_RUNNING, .name = "llamacpp:requests_processing", .refresh = GAUGE_SILENT_IN_STEP },
	{ PURPOSE_QUEUED, .name = "llamacpp:requests_deferred" },

	{ PURPOSE_REQUEST, .name = "dynamo_frontend_request_duration_seconds" },
	{ PURPOSE_TTFT, .name = "dynamo_frontend_time_to_first_token_seconds" },
	{ PURPOSE_TPOT, .name = "dynamo_frontend_inter_token_latency_seconds" },
	{ PURPOSE_RUNNING, .name = "dynamo_frontend_active_requests", .includes_queued = true },
	{ PURPOSE_RUNNING, .name = "dynamo_frontend_inflight_requests", .includes_queued = true },
	{ PURPOSE_QUEUED, .name = "dynamo_frontend_queued_requests" },
	{ PURPOSE_TOKENS, .name = "dynamo_frontend_output_tokens_total" },
};

/* A bare "latency" or "duration" is not here, because a queue or a cache has one too. */
static const struct {
	enum metric metric;
	const char *words;
} name_endings[] = {
	{ METRIC_TTFT, "time_to_first_token" }, { METRIC_TTFT, "first_token_latency" },
	{ METRIC_TTFT, "ttft" },
	{ METRIC_TPOT, "inter_token_latency" }, { METRIC_TPOT, "time_per_output_token" },
	{ METRIC_TPOT, "time_per_token" }, { METRIC_TPOT, "tpot" }, { METRIC_TPOT, "itl" },
	{ METRIC_REQUEST, "request_latency" }, { METRIC_REQUEST, "request_duration" },
	{ METRIC_REQUEST, "e2e_latency" },
};
// clang-format on

static const struct {
	const char *text;
	enum family_part part;
} suffixes[] = { { "_bucket", PART_BUCKET }, { "_sum", PART_SUM }, { "_count", PART_COUNT } };

/* Returns the time unit that a name spells out, as "..._seconds_total" does, or 0. */
static int64_t find_unit(const char *name)
{
	int64_t found_ns = 0;

	for (const char *mark = strchr(name, '_'); mark; mark = strchr(mark + 1, '_')) {
		char word[16] = { 0 };

		memcpy(word, mark + 1, MIN(strcspn(mark + 1, "_"), sizeof(word) - 1));
		int64_t unit_ns = units_time_scale(word);

		if (unit_ns && unit_ns <= NS_PER_S)
			found_ns = unit_ns;
	}
	return found_ns;
}

enum metric known_metrics_metric_of(const char *name)
{
	const char *last_word = strrchr(name, '_');
	size_t length =
		last_word && find_unit(last_word) ? (size_t)(last_word - name) : strlen(name);

	for_each(ending, name_endings, ARRAY_SIZE(name_endings)) {
		size_t start = length - MIN(length, strlen(ending->words));

		if (text_after(name + start, ending->words) &&
		    (!start || name[start - 1] == '_' || name[start - 1] == ':'))
			return ending->metric;
	}
	return METRIC_COUNT;
}

bool known_metrics_is_timed(const char *name)
{
	return strstr(name, "latency") || strstr(name, "duration") || find_unit(name) ||
	       known_metrics_metric_of(name) != METRIC_COUNT;
}

static void add_family(struct known_metrics *known, struct metric_family family)
{
	family.name_length = strlen(family.name);
	family.count_name_length = family.count_name ? strlen(family.count_name) : 0;
	if (!family.unit_ns)
		family.unit_ns = find_unit(family.name);
	/* Seconds are Prometheus' convention, which TGI follows without saying so. */
	family.has_assumed_unit = !family.unit_ns && !text_after(family.name, "tgi_");
	if (!family.unit_ns)
		family.unit_ns = NS_PER_S;
	*ARENA_PUSH(known->arena, known->families, known->count) = family;
}

/* People copy a name from a line of the page, so a "_sum" or the like at its end is ignored. */
static size_t length_without_suffix(const struct exposition_sample *series)
{
	for_each(suffix, suffixes, ARRAY_SIZE(suffixes)) {
		size_t length = strlen(suffix->text);

		if (series->name_length > length &&
		    memcmp(series->name + series->name_length - length, suffix->text, length) == 0)
			return series->name_length - length;
	}
	return series->name_length;
}

/* Parses NAME[/COUNT_NAME][{LABELS}] into @family. Returns what is wrong with it, or NULL. */
static const char *parse_names(struct arena *arena, char *text, struct metric_family *family)
{
	struct exposition_sample *series = arena_alloc(arena, sizeof(*series));
	char *slash = text + strcspn(text, "/{");
	bool is_pair = *slash == '/';

	if (is_pair)
		*slash = '\0';
	const char *fault = exposition_parse_series(text, series);

	if (fault)
		return fault;
	size_t length = is_pair ? series->name_length : length_without_suffix(series);

	family->name = arena_format(arena, "%.*s", (int)length, series->name);
	family->filter = series;
	if (!is_pair)
		return NULL;
	fault = exposition_parse_series(slash + 1, series);
	family->count_name = arena_format(arena, "%.*s", (int)series->name_length, series->name);
	return fault;
}

static bool add_named_family(struct known_metrics *known, const char *spec, struct error *error)
{
	struct field_name prefix = { .metric = METRIC_REQUEST };
	const char *names = field_name_parse_prefix(spec, &prefix);
	struct metric_family family = { .purpose = (enum family_purpose)prefix.metric,
					.unit_ns = prefix.unit_ns,
					.is_named = true,
					.has_assumed_metric = names == spec,
					.has_assumed_labels = !strchr(names, '{') };
	char *text = memcpy(arena_alloc(known->arena, strlen(names) + 1), names, strlen(names));
	const char *fault = strlen(spec) > LONGEST_SPEC ? "it is too long"
							: parse_names(known->arena, text, &family);

	if (fault)
		return error_set(error, STATUS_USAGE,
				 "'%.80s': %s; write [METRIC:]NAME, NAME{label=\"value\"} or "
				 "SUM_NAME/COUNT_NAME",
				 spec, fault);
	add_family(known, family);
	return true;
}

struct known_metrics *known_metrics_new(const struct text_list *specs, struct error *error)
{
	struct known_metrics *known = memory_alloc(1, sizeof(*known));

	known->arena = memory_alloc(1, sizeof(*known->arena));
	for_each(spec, specs->items, specs->count) {
		if (!add_named_family(known, *spec, error)) {
			known_metrics_free(known);
			return NULL;
		}
	}
	for_each(family, known_families, ARRAY_SIZE(known_families))
		add_family(known, *family);
	return known;
}

void known_metrics_free(struct known_metrics *known)
{
	if (!known)
		return;
	arena_clear(known->arena);
	free(known->arena);
	free(known);
}

/*
 * A ':' in @name also matches '_', because some versions and relays write "sglang_" for "sglang:".
 */
static bool starts_with(const struct exposition_sample *sample, const char *name, size_t length)
{
	if (sample->name_length < length)
		return false;
	while (length--)
		if (sample->name[length] != name[length] &&
		    (sample->name[length] != '_' || name[length] != ':'))
			return false;
	return true;
}

static enum family_part match_name(const struct metric_family *family,
				   const struct exposition_sample *sample)
{
	if (family->count_name && sample->name_length == family->count_name_length &&
	    starts_with(sample, family->count_name, family->count_name_length))
		return PART_COUNT;
	if (!starts_with(sample, family->name, family->name_length))
		return PART_NONE;
	size_t rest = sample->name_length - family->name_length;

	if (family->count_name)
		return rest ? PART_NONE : PART_SUM;
	if (family->purpose >= PURPOSE_RUNNING)
		return rest ? PART_NONE : PART_VALUE;
	if (!rest)
		return exposition_label(sample, "quantile") ? PART_QUANTILE : PART_NONE;
	for_each(suffix, suffixes, ARRAY_SIZE(suffixes))
		if (strlen(suffix->text) == rest &&
		    memcmp(sample->name + family->name_length, suffix->text, rest) == 0)
			return suffix->part;
	return PART_NONE;
}

enum family_part known_metrics_match(const struct metric_family *family,
				     const struct exposition_sample *sample)
{
	enum family_part part = match_name(family, sample);

	if (part && family->part_label) {
		const char *value = exposition_label(sample, family->part_label);

		if (value && *value)
			return PART_NONE;
	}
	if (part && family->filter) {
		for_each(label, family->filter->labels, family->filter->label_count) {
			const char *value = exposition_label(sample, label->name);

			if (strcmp(value ? value : "", label->value) != 0)
				return PART_NONE;
		}
	}
	return part;
}
