#include "tools/simulate/model.h"

#include "control/governor/policy.h"
#include "hold/protocol/claims.h"

struct model {
	const struct model_setup *setup;
	struct model_outcome outcome;
	int64_t now_ns;

	struct engine engine;
	bool is_stepping;
	int64_t step_left_ns, idle_since_ns;

	struct policy policy;
	struct claims claims;
	bool is_suspended, asked_to_suspend;
	int64_t stall_end_ns, claims_due_ns;

	/* Without a gate, the policy gets scrapes and latencies, which these members prepare. */
	int64_t scrape_ns; /* when the next scrape is due */
	double tokens;
	int64_t in_flight_after_step;
	struct policy_event latencies;
	int64_t poll_ns; /* when the queue watcher next has news */
};

static bool has_gate(const struct model *model)
{
	enum policy_kind kind = model->setup->config.kind;

	return kind == POLICY_AUTO || kind == POLICY_GATE || kind == POLICY_PACE;
}

static void feed_policy(struct model *model, struct policy_event event)
{
	policy_step(&model->policy, &event, model->now_ns);
}

static void note_latency(struct model *model, enum metric metric, double latency_ns)
{
	double ratio = policy_config_slo_ratio(&model->setup->config, metric, latency_ns);

	model->latencies.worst_ratio = MAX(model->latencies.worst_ratio, ratio);
}

/* Gathers what a server without a gate would publish: its token counter and its latencies. */
static void update_server_metrics(struct model *model, const struct request_progress *request,
				  enum request_step step)
{
	model->tokens += step == REQUEST_FIRST || step == REQUEST_TOKEN;
	if (step == REQUEST_FIRST)
		note_latency(model, METRIC_TTFT, (double)(request->first_ns - request->begin_ns));
	if (step != REQUEST_END)
		return;
	note_latency(model, METRIC_REQUEST, (double)(request->last_ns - request->begin_ns));
	if (request->tokens > 1)
		note_latency(model, METRIC_TPOT, request_progress_tpot_ns(request));
	model->latencies.counted.requests++;
	model->latencies.counted.misses +=
		policy_gate_is_miss(&model->setup->config, request, model->now_ns);
}

static void handle_request_step(void *context, size_t index, enum request_step step)
{
	struct model *model = context;
	struct request_progress *request = &model->outcome.requests[index];

	request_progress_record(request, step, model->now_ns);
	if (has_gate(model))
		feed_policy(model, (struct policy_event){ POLICY_REQUEST, .request = request,
							  .step = step });
	else if (model->setup->extras != EXTRAS_NONE)
		update_server_metrics(model, request, step);
}

static void simulate_scrape(struct model *model)
{
	struct scrape_counts counts = { known_int((int64_t)engine_in_flight(&model->engine)),
					known_real(model->tokens), GAUGE_AT_ONCE };

	if (model->setup->extras == EXTRAS_PAGE) {
		counts.in_flight.value = model->in_flight_after_step;
		counts.refresh = GAUGE_AFTER_STEP;
	}
	feed_policy(model, (struct policy_event){ POLICY_SCRAPE, .counts = counts });
	model->scrape_ns += GAUGE_INTERVAL_NS;
}

static int64_t round_up_to_poll(int64_t time_ns)
{
	return (time_ns + QUEUE_POLL_NS - 1) / QUEUE_POLL_NS * QUEUE_POLL_NS;
}

/*
 * Does what the queue watcher would, but visits only the polls that bring news. The engine is taken
 * to submit kernels until the end of each step, so its queues look busy for a little longer.
 */
static void simulate_polls(struct model *model)
{
	enum queues_state state = model->is_stepping ? QUEUES_BUSY : QUEUES_IDLE;

	if (state == model->policy.activity.state) {
		model->poll_ns = TIME_NEVER;
		return;
	}
	model->poll_ns = model->is_stepping
				 ? round_up_to_poll(model->now_ns)
				 : round_up_to_poll(model->idle_since_ns) + QUEUE_SUBMISSION_NS;
	if (model->now_ns < model->poll_ns)
		return;
	feed_policy(model, (struct policy_event){ POLICY_QUEUES, .queues = state });
	model->poll_ns = TIME_NEVER;
}

static void step_claims(struct model *model, enum claims_event_type type)
{
	struct claims_event event = {
		type,
		.id = 1,
		.terms = { HOLD_KIND_GOVERNOR, .limit_ns = HOLD_NO_LIMIT,
			   .min_run_ns = model->setup->min_run_ns },
	};

	claims_step(&model->claims, &event, model->now_ns);
	model->claims_due_ns = claims_next_ns(&model->claims);
}

/* Does what the holder would with the decision. As there, a toggle under way is finished first. */
static void run_holder(struct model *model)
{
	bool suspend = model->policy.decision.suspend;

	if (model->now_ns < model->stall_end_ns)
		return;
	if (model->claims.suspended != model->is_suspended)
		step_claims(model,
			    model->is_suspended ? CLAIMS_QUEUES_SUSPENDED : CLAIMS_QUEUES_RESUMED);
	if (suspend != model->asked_to_suspend || model->now_ns >= model->claims_due_ns)
		step_claims(model, suspend ? CLAIMS_SUSPEND : CLAIMS_RUN);
	model->asked_to_suspend = suspend;
	if ((suspend && !model->claims.in_min_run) == model->is_suspended)
		return;
	model->is_suspended = !model->is_suspended;
	model->stall_end_ns = model->now_ns + model->setup->config.toggle_ns;
	model->claims_due_ns = model->stall_end_ns;
	model->outcome.toggles++;
}

/* Gives the policy the signals that are due, and carries out its decision. */
static void run_governor(struct model *model)
{
	if (model->latencies.worst_ratio > 0 || model->latencies.counted.requests) {
		feed_policy(model, model->latencies);
		model->latencies = (struct policy_event){ .type = POLICY_LATENCY };
	}
	if (model->now_ns >= model->scrape_ns)
		simulate_scrape(model);
	if (model->setup->config.kind == POLICY_ACTIVITY)
		simulate_polls(model);
	if (model->now_ns >= model->policy.decision.next_ns)
		feed_policy(model, (struct policy_event){ .type = POLICY_TICK });
	run_holder(model);
}

static int64_t next_arrival_ns(const struct model *model)
{
	const struct trace *trace = model->setup->trace;

	return model->engine.arrived < trace->count ? trace->arrivals[model->engine.arrived].time_ns
						    : TIME_NEVER;
}

/* Ends a step that is done, admits the requests that have arrived, and begins the next step. */
static void run_engine(struct model *model)
{
	if (model->is_stepping && model->step_left_ns <= 0) {
		engine_end_step(&model->engine);
		model->in_flight_after_step = (int64_t)engine_in_flight(&model->engine);
		model->is_stepping = false;
		model->idle_since_ns = model->now_ns;
	}
	while (next_arrival_ns(model) <= model->now_ns)
		engine_admit(&model->engine);
	if (model->is_stepping || !engine_in_flight(&model->engine))
		return;
	model->outcome.usable_idle_ns +=
		MAX(model->now_ns - model->idle_since_ns - 2 * model->setup->config.toggle_ns, 0);
	model->step_left_ns = engine_begin_step(&model->engine);
	model->is_stepping = true;
}

/* Moves the clock to the next moment at which anything changes, and counts the work until then. */
static void advance_clock(struct model *model)
{
	int64_t slowdown = model->is_stepping && !model->is_suspended ? 2 : 1;
	int64_t next_ns = MIN(MIN(next_arrival_ns(model), model->scrape_ns),
			      MIN(model->policy.decision.next_ns, model->claims_due_ns));

	next_ns = MIN(next_ns, model->poll_ns);
	if (model->now_ns < model->stall_end_ns) {
		model->now_ns = MIN(next_ns, model->stall_end_ns);
		return;
	}
	if (model->is_stepping)
		next_ns = MIN(next_ns, model->now_ns + model->step_left_ns * slowdown);
	int64_t work_ns = (next_ns - model->now_ns) / slowdown;

	if (model->is_stepping)
		model->step_left_ns -= work_ns;
	if (!model->is_suspended)
		model->outcome.offline_ns += work_ns;
	model->now_ns = next_ns;
}

static void start_governor(struct model *model)
{
	claims_init(&model->claims, 0);
	step_claims(model, CLAIMS_PLACE);
	step_claims(model, CLAIMS_ATTACH);
	step_claims(model, CLAIMS_RUN);
	if (has_gate(model))
		feed_policy(model, (struct policy_event){ .type = POLICY_GATE_OPENED });
	if (model->setup->config.kind == POLICY_GAUGE || model->setup->extras == EXTRAS_PAGE)
		model->scrape_ns = 0;
}

struct model_outcome model_run(const struct model_setup *setup)
{
	struct model model = {
		.setup = setup,
		.outcome.requests =
			memory_alloc(setup->trace->count, sizeof(struct request_progress)),
		.engine = { setup->trace, setup->costs, handle_request_step, .context = &model },
		.is_suspended = setup->is_alone,
		.claims_due_ns = TIME_NEVER,
		.scrape_ns = TIME_NEVER,
		.poll_ns = TIME_NEVER,
		.latencies.type = POLICY_LATENCY,
	};
	bool is_governed = setup->config.kind != POLICY_OFF;

	policy_init(&model.policy, &setup->config);
	if (is_governed)
		start_governor(&model);
	for (run_engine(&model); model.is_stepping || next_arrival_ns(&model) != TIME_NEVER;
	     run_engine(&model)) {
		if (is_governed)
			run_governor(&model);
		advance_clock(&model);
	}
	engine_finish(&model.engine);
	model.outcome.duration_ns = model.now_ns;
	return model.outcome;
}
