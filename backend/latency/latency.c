#include "latency/latency.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "latency/logs/line_regex.h"
#include "latency/logs/log_input.h"
#include "latency/scrape/known_metrics.h"
#include "latency/scrape/url.h"
#include "latency/scrape/url_input.h"
#include "latency/store/inbox.h"
#include "latency/store/value_parse.h"
#include "latency/verdict/verdict_source.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

#define SOURCE_NAME "latency"

struct listed_input {
	char *given; /* as the operator wrote it, which can include credentials */
	struct latency_input *input;
};

struct latency {
	struct source source;
	struct source_context source_context; /* the program's, but with the newest settings */
	struct input_context context;
	struct slo_tracker slo_tracker;
	struct inbox *inbox; /* what latency_observe() was given since the last pass */
	struct listed_input *inputs;
	size_t input_count;

	pthread_mutex_t lock;	    /* guards `requested` */
	struct text_list requested; /* from latency_add_input(), for the next pass to open */
};

struct source_search {
	const struct latency *latency;
	const struct snapshot *draft;
};

bool latency_check_source(const char *text, struct error *error)
{
	struct url url;

	if (!*text)
		return error_set(error, STATUS_USAGE,
				 "it is empty; name a URL, a file, a FIFO or -");
	return !url_looks_like_url(text) || url_parse(text, &url, error);
}

bool latency_check_metric(const char *text, struct error *error)
{
	struct known_metrics *known =
		known_metrics_new(&(struct text_list){ (char **)&text, 1 }, error);
	bool is_good = known != NULL;

	known_metrics_free(known);
	return is_good;
}

static const struct latency_input *find_input(const struct latency *latency, const char *text)
{
	for_each(listed, latency->inputs, latency->input_count)
		if (text_equal(listed->given, text) || text_equal(listed->input->name, text))
			return listed->input;
	return NULL;
}

static bool check_input(const char *text, struct error *error)
{
	if (strcmp(text, "-") == 0 && isatty(STDIN_FILENO))
		return error_set(error, STATUS_USAGE,
				 "--latency - reads standard input, which is a terminal; pipe the "
				 "latencies in, or name a file");
	return latency_check_source(text, error);
}

static struct latency_input *open_input(struct latency *latency, const char *text,
					struct error *error)
{
	struct url url;

	if (!check_input(text, error))
		return NULL;
	if (!url_looks_like_url(text) || !url_parse(text, &url, error))
		return log_input_open(&latency->context, text, error);
	/* Two URLs that differ only in their hidden credentials still need two names. */
	size_t length = MIN(strlen(url.shown), sizeof(url.shown) - sizeof("#18446744073709551615"));

	for (size_t number = latency->input_count + 1; find_input(latency, url.shown); number++)
		text_format(url.shown + length, sizeof(url.shown) - length, "#%zu", number);
	return url_input_open(&latency->context, &url, error);
}

/* Returns the input for @text, and opens it unless it is open already. */
static const struct latency_input *add_input(struct latency *latency, const char *text,
					     struct error *error)
{
	const struct latency_input *known = find_input(latency, text);
	struct latency_input *input = known ? NULL : open_input(latency, text, error);

	if (input)
		*ARRAY_PUSH(latency->inputs, latency->input_count) =
			(struct listed_input){ memory_copy_text(text), input };
	return known ? known : input;
}

static void add_requested_inputs(struct latency *latency)
{
	struct events *events = latency->context.source->events;

	pthread_mutex_lock(&latency->lock);
	struct text_list requested = latency->requested;

	latency->requested = (struct text_list){ 0 };
	pthread_mutex_unlock(&latency->lock);
	for_each(text, requested.items, requested.count) {
		struct error error;
		const struct latency_input *input = add_input(latency, *text, &error);

		if (input)
			events_add(events, EVENT_INFO, "source", 0, "reading latency from %s",
				   input->name);
		else
			events_add(events, EVENT_ERROR, "refused", 0,
				   "cannot add that latency source: %s", error.text);
		free(*text);
	}
	free(requested.items);
}

static void set_source_status(struct snapshot *draft, const char *name,
			      const struct input_health *health)
{
	draft_set_source(draft, name, health->state, health->age_ms,
			 health->reason[0] ? health->reason : NULL);
}

/* All inputs begin before any is waited for, so that slow servers are read side by side. */
static void collect_inputs(struct latency *latency, int64_t timeout_ns)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + timeout_ns;

	for_each(listed, latency->inputs, latency->input_count)
		if (listed->input->begin)
			listed->input->begin(listed->input);
	for_each(listed, latency->inputs, latency->input_count)
		listed->input->collect(listed->input, deadline_ns);
}

static void find_services(struct latency *latency, struct snapshot *draft,
			  const struct sample_request *request)
{
	const struct latency_listener *listener = &latency->context.listener;
	struct input_name *names = NULL;
	size_t count = 0;

	for_each(listed, latency->inputs, latency->input_count) {
		if (listed->input->find_servers)
			listed->input->find_servers(listed->input, draft, request);
		*ARRAY_PUSH(names, count) =
			(struct input_name){ listed->given, listed->input->name };
	}
	if (listener->find_services)
		listener->find_services(listener->context, names, count, draft);
	free(names);
}

/* Services come and go, so their sources at the gate would otherwise pile up. */
static bool is_of_former_service(void *context, const char *source)
{
	const struct source_search *search = context;
	const char *name = text_after(source, GATE_SOURCE_PREFIX);
	const struct service *service = name ? snapshot_service(search->draft, name) : NULL;

	return name && !find_input(search->latency, source) &&
	       !(service && service_has_source(service, source));
}

/* Returns whether @draft has series from a source that is not an input, such as the gate. */
static bool has_observed_source(const struct latency *latency, const struct snapshot *draft)
{
	size_t source_count = 0;

	for_each(series, draft->latency, draft->latency_count)
		source_count +=
			series == draft->latency || !text_equal(series->source, series[-1].source);
	return source_count > latency->input_count;
}

/*
 * Lists each input in draft->sources as "latency:NAME". Returns the health of the best of them,
 * which stands for "latency" as a whole.
 */
static struct input_health report_inputs(const struct latency *latency, struct snapshot *draft,
					 const struct sample_request *request)
{
	struct input_health best = {
		.reason = "no latency source; add --latency with the service's /metrics URL or a "
			  "file of latencies",
	};

	for_each(listed, latency->inputs, latency->input_count) {
		struct latency_input *input = listed->input;
		struct input_health health = input->report(input, draft, request);

		set_source_status(draft, arena_format(draft->arena, SOURCE_NAME ":%s", input->name),
				  &health);
		if (listed == latency->inputs || health.state > best.state)
			best = health;
	}
	if (has_observed_source(latency, draft) && best.state != SOURCE_OK)
		best = (struct input_health){ .state = SOURCE_OK };
	return best;
}

static void report_unmeasured_slo(const struct latency *latency, struct snapshot *draft)
{
	const struct slo *slo = slo_tracker_find_unmeasured(&latency->slo_tracker, draft);

	if (slo)
		draft_set_source(draft, "slo", SOURCE_UNAVAILABLE, (struct opt_int){ 0 },
				 arena_format(draft->arena,
					      "no source gives %s, so %s is not checked; give "
					      "--slo a metric that is shown",
					      enum_word(&metric_names, slo->metric),
					      slo_format(slo).text));
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct latency *latency = CONTAINER_OF(source, struct latency, source);
	const struct input_context *context = &latency->context;

	add_requested_inputs(latency);
	collect_inputs(latency, request->timeout_ns);
	find_services(latency, draft, request);
	inbox_deliver(latency->inbox, context->store);
	store_remove_if(context->store, is_of_former_service,
			&(struct source_search){ latency, draft });
	store_report(context->store, request->now_ns, &latency->slo_tracker, draft);
	struct input_health best = report_inputs(latency, draft, request);

	set_source_status(draft, SOURCE_NAME, &best);
	if (best.state == SOURCE_OK)
		report_unmeasured_slo(latency, draft);
	if (!context->covers_all)
		slo_tracker_announce(&latency->slo_tracker, draft, context->source->events,
				     request->now_ns);
}

static void close_latency(struct source *source)
{
	struct latency *latency = CONTAINER_OF(source, struct latency, source);

	for_each(listed, latency->inputs, latency->input_count) {
		listed->input->close(listed->input);
		free(listed->given);
	}
	for_each(text, latency->requested.items, latency->requested.count)
		free(*text);
	free(latency->requested.items);
	free(latency->inputs);
	slo_tracker_release(&latency->slo_tracker);
	inbox_free(latency->inbox);
	store_free(latency->context.store);
	pthread_mutex_destroy(&latency->lock);
	free(latency);
}

struct latency *latency_open(const struct source_context *context,
			     struct hold_history *hold_history, struct error *error)
{
	const struct settings *settings = context->settings;
	struct latency *latency = memory_alloc(1, sizeof(*latency));
	bool covers_all = context->flags.is_report && settings->count <= 1;

	pthread_mutex_init(&latency->lock, NULL);
	latency->source = (struct source){ fill_snapshot, close_latency };
	latency->inbox = inbox_new(hold_history);
	latency->source_context = *context;
	latency->context = (struct input_context){
		.source = &latency->source_context,
		.store = store_new(hold_history, covers_all ? TIME_NEVER : settings->window_ns),
		.covers_all = covers_all,
	};
	bool is_good = slo_parse_all(&settings->slo, &latency->slo_tracker.slos,
				     &latency->slo_tracker.count, error);

	for_each(text, settings->latency.items, settings->latency.count)
		is_good = is_good && add_input(latency, *text, error);
	if (is_good)
		return latency;
	close_latency(&latency->source);
	return NULL;
}

bool latency_check_settings(const struct settings *settings, struct error *error)
{
	const struct text_list *regexes = &settings->latency_regex;
	struct line_regex_set *patterns =
		regexes->count ? line_regex_compile(regexes, error) : NULL;
	bool is_good = patterns || !regexes->count;
	struct known_metrics *known =
		is_good ? known_metrics_new(&settings->latency_metric, error) : NULL;
	struct slo *slos = NULL;
	size_t count;

	is_good = known && slo_parse_all(&settings->slo, &slos, &count, error);
	if (is_good)
		free(slos);
	known_metrics_free(known);
	line_regex_free(patterns);
	for_each(text, settings->latency.items, settings->latency.count)
		is_good = is_good && check_input(*text, error);
	return is_good;
}

static bool is_named(void *name, const char *source)
{
	return text_equal(name, source);
}

/* Returns whether @settings would get other samples from the input than @before does. */
static bool is_read_differently(const struct listed_input *listed, const struct settings *before,
				const struct settings *settings)
{
	return url_looks_like_url(listed->given)
		       ? !text_list_equal(&before->latency_metric, &settings->latency_metric)
		       : !text_list_equal(&before->latency_regex, &settings->latency_regex);
}

static bool can_stay_open(const struct listed_input *listed, const struct settings *before,
			  const struct settings *settings)
{
	bool is_wanted = false;

	for_each(text, settings->latency.items, settings->latency.count)
		is_wanted |= text_equal(*text, listed->given);
	return is_wanted && !is_read_differently(listed, before, settings) &&
	       (!url_looks_like_url(listed->given) ||
		(text_equal(before->latency_token_file, settings->latency_token_file) &&
		 text_equal(before->latency_ca_file, settings->latency_ca_file)));
}

/* Closes the inputs that do not fit @settings, and returns their names. */
static struct text_list close_changed_inputs(struct latency *latency,
					     const struct settings *settings)
{
	const struct settings *before = latency->source_context.settings;
	struct text_list closed = { 0 };
	size_t kept = 0;

	for_each(listed, latency->inputs, latency->input_count) {
		if (can_stay_open(listed, before, settings)) {
			latency->inputs[kept++] = *listed;
			continue;
		}
		char *name = memory_copy_text(listed->input->name);

		listed->input->close(listed->input);
		if (is_read_differently(listed, before, settings))
			store_remove_if(latency->context.store, is_named, name);
		free(listed->given);
		*ARRAY_PUSH(closed.items, closed.count) = name;
	}
	latency->input_count = kept;
	return closed;
}

void latency_reconfigure(struct latency *latency, const struct settings *settings,
			 latency_removed_fn *removed, void *context)
{
	struct text_list closed = close_changed_inputs(latency, settings);
	struct slo_tracker *tracker = &latency->slo_tracker;
	struct error error;

	latency->source_context.settings = settings;
	free(tracker->slos);
	slo_parse_all(&settings->slo, &tracker->slos, &tracker->count, &error);
	for_each(text, settings->latency.items, settings->latency.count)
		add_input(latency, *text, &error);
	/* A URL that has only got new credentials is back under its name, with all it had. */
	for_each(name, closed.items, closed.count) {
		if (!find_input(latency, *name)) {
			store_remove_if(latency->context.store, is_named, *name);
			removed(context, *name);
		}
		free(*name);
	}
	free(closed.items);
}

void latency_set_listener(struct latency *latency, const struct latency_listener *listener)
{
	latency->context.listener = listener ? *listener : (struct latency_listener){ 0 };
	for_each(listed, latency->inputs, latency->input_count)
		if (listed->input->update_listener)
			listed->input->update_listener(listed->input);
}

struct source *latency_source(struct latency *latency)
{
	return &latency->source;
}

struct source *latency_open_verdicts(struct latency *latency)
{
	return verdict_source_open(latency->context.store);
}

void latency_add_input(struct latency *latency, const char *text)
{
	pthread_mutex_lock(&latency->lock);
	*ARRAY_PUSH(latency->requested.items, latency->requested.count) = memory_copy_text(text);
	pthread_mutex_unlock(&latency->lock);
	events_wake(latency->context.source->events);
}

void latency_observe(struct latency *latency, const char *source, enum metric metric,
		     int64_t end_ns, double ms)
{
	if (ms >= 0 && ms <= VALUE_LONGEST_MS)
		inbox_add(latency->inbox, source, metric, end_ns, ms);
}

void latency_observe_in_flight(struct latency *latency, const char *source, int64_t count)
{
	inbox_set_in_flight(latency->inbox, source, count);
}
