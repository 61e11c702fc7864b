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
	{ PURPOSE_RUNNING, .name = "vllm:num_requests_running" },
	{ PURPOSE_QUEUED, .name = "vllm:num_requests_waiting" },
	{ PURPOSE_TOKENS, .name = "vllm:generation_tokens_total" },

	{ PURPOSE_REQUEST, .name = "sglang:e2e_request_latency_seconds" },
	{ PURPOSE_TTFT, .name = "sglang:time_to_first_token_seconds" },
	{ PURPOSE_TPOT, .name = "sglang:inter_token_latency_seconds" },
	{ PURPOSE_TPOT, .name = "sglang:time_per_output_token_seconds" },
	{ PURPOSE_RUNNING, .name = "sglang:num_running_reqs" },
	{ PURPOSE_QUEUED, .name = "sglang:num_queue_reqs" },
	/* SGLang's generation_tokens_total leaves out the requests that are still running. */
	{ PURPOSE_TOKENS, .name = "sglang:inter_token_latency_seconds_count" },

	{ PURPOSE_REQUEST, .name = "tgi_request_duration" },
	{ PURPOSE_TPOT, .name = "tgi_request_mean_time_per_token_duration", .is_counted_late = true },
	{ PURPOSE_RUNNING, .name = "tgi_batch_current_size" },
	{ PURPOSE_QUEUED, .name = "tgi_queue_size" },

	{ PURPOSE_REQUEST, .name = "nv_inference_request_summary_us" },
	{ PURPOSE_REQUEST, .name = "nv_inference_request_duration_us",
	  .count_name = "nv_inference_request_success" },
	{ PURPOSE_TTFT, .name = "nv_inference_first_response_histogram_ms" },
	{ PURPOSE_QUEUED, .name = "nv_inference_pending_request_count" },

	{ PURPOSE_TPOT, .name = "llamacpp:tokens_predicted_seconds_total",
	  .count_name = "llamacpp:tokens_predicted_total", .is_counted_late = true },
	{ PURPOSE_RUNNING, .name = "llamacpp:requests_processing" },
	{ PURPOSE_QUEUED, .name = "llamacpp:requests_deferred" },
};
// clang-format on

static const struct {
	const char *text;
	enum family_part part;
} suffixes[] = { { "_bucket", PART_BUCKET }, { "_sum", PART_SUM }, { "_count", PART_COUNT } };

int64_t known_metrics_unit_of(const char *name)
{
	int64_t found_ns = 0;

	for (const char *mark = strchr(name, '_'); mark; mark = strchr(mark + 1, '_')) {
		char word[16];
		int64_t unit_ns = units_time_scale(text_format(
			word, sizeof(word), "%.*s", (int)strcspn(mark + 1, "_"), mark + 1));

		if (unit_ns && unit_ns <= NS_PER_S)
			found_ns = unit_ns;
	}
	return found_ns;
}

static void add_family(struct known_metrics *known, struct metric_family family)
{
	family.name_length = strlen(family.name);
	family.count_name_length = family.count_name ? strlen(family.count_name) : 0;
	if (!family.unit_ns)
		family.unit_ns = known_metrics_unit_of(family.name);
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
					.is_named = true };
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

	if (part && family->filter) {
		for_each(label, family->filter->labels, family->filter->label_count) {
			const char *value = exposition_label(sample, label->name);

			if (strcmp(value ? value : "", label->value) != 0)
				return PART_NONE;
		}
	}
	return part;
}
