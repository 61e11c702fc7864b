#include "node/sensors/sensors_source.h"

#include <stdlib.h>
#include <string.h>

#include "base/async_read.h"
#include "base/files.h"
#include "base/stderr_filter.h"
#include "node/sensors/card.h"
#include "qos/memory.h"
#include "qos/text.h"

#define STATUS_NAME "sensors"

/* The worker's state. The sampler touches it only between runs. */
struct sensors_work {
	int root_fd;
	bool is_live;
	int64_t now_ns;
	struct card *cards;
	size_t card_count;
};

struct sensors_source {
	struct source source;
	const struct source_context *context;
	struct async_read read;
	struct sensors_work *work;
	/* The sampler's copy of what the last finished run read. */
	struct card_values *values;
	size_t value_count;
};

static struct sensors_source *self_of(struct source *source)
{
	return CONTAINER_OF(source, struct sensors_source, source);
}

static void read_cards(void *state)
{
	struct sensors_work *work = state;

	for_each(card, work->cards, work->card_count)
		card_read(card, work->root_fd, work->is_live, work->now_ns);
}

static void close_cards(struct sensors_work *work)
{
	for_each(card, work->cards, work->card_count)
		card_close(card);
	free(work->cards);
}

static void free_work(void *state)
{
	struct sensors_work *work = state;

	close_cards(work);
	files_close(&work->root_fd);
	free(work);
}

static void collect_values(void *owner)
{
	struct sensors_source *self = owner;

	self->value_count = 0;
	for_each(card, self->work->cards, self->work->card_count)
		*ARRAY_PUSH(self->values, self->value_count) = card->values;
}

static size_t count_nodes_at(const struct gpu *gpus, size_t count, const char *pci)
{
	size_t nodes = 0;

	for_each(gpu, gpus, count)
		nodes += text_equal(gpu->pci, pci);
	return nodes;
}

/* The KFD source falls back on the name of the instruction set. */
static bool lacks_name(const struct gpu *gpu)
{
	return !gpu->name || text_equal(gpu->name, gpu->gfx);
}

/* Returns the card of @gpu. If the last run had the same card, its open files are taken over. */
static struct card make_card(struct sensors_work *work, const struct gpu *gpu)
{
	struct card card = { 0 };
	struct card_identity *identity = &card.values.identity;

	for_each(old, work->cards, work->card_count) {
		if (text_equal(old->values.identity.pci, gpu->pci) &&
		    old->values.identity.gpu_id.value == gpu->gpu_id.value) {
			card = *old;
			old->is_open = false;
			break;
		}
	}
	text_format(identity->pci, sizeof(identity->pci), "%s", gpu->pci);
	identity->gpu_id = gpu->gpu_id;
	identity->render_minor = gpu->render_minor;
	identity->wants_name = lacks_name(gpu);
	return card;
}

static void update_card_list(struct sensors_work *work, const struct snapshot *draft)
{
	struct card *cards = NULL;
	size_t count = 0;

	for_each(gpu, draft->gpus, draft->gpu_count)
		if (gpu->pci && !count_nodes_at(draft->gpus, (size_t)(gpu - draft->gpus), gpu->pci))
			*ARRAY_PUSH(cards, count) = make_card(work, gpu);
	close_cards(work);
	work->cards = cards;
	work->card_count = count;
}

static void list_cards_as_gpus(int root_fd, struct snapshot *draft)
{
	size_t count;
	struct card_identity *cards = card_discover(root_fd, &count);

	for_each(card, cards, count) {
		int index = (int)draft->gpu_count;

		*ARENA_PUSH(draft->arena, draft->gpus, draft->gpu_count) = (struct gpu){
			.index = index,
			.node = -1,
			.card = index,
			.pci = arena_text(draft->arena, card->pci),
		};
	}
	free(cards);
}

/* "AMD Instinct MI300X OAM" becomes "MI300X". */
static const char *shorten_name(struct arena *arena, const char *name)
{
	static const char *const prefixes[] = { "AMD ", "Instinct " };

	for_each(prefix, prefixes, ARRAY_SIZE(prefixes))
		if (text_after(name, *prefix))
			name += strlen(*prefix);
	const char *form = strstr(name, " OAM");

	return arena_format(arena, "%.*s", (int)(form ? (size_t)(form - name) : strlen(name)),
			    name);
}

static struct opt_real scale_sensor(struct opt_int sensor, double divisor)
{
	return (struct opt_real){ sensor.known, (double)sensor.value / divisor };
}

/*
 * On an APU, KFD may serve "VRAM" from GTT and leave the carve-out, which amdgpu calls VRAM, to the
 * display. No file says so, but the size that KFD reports then is not the carve-out's: it is
 * larger, or it is GTT's. A discrete card never gives KFD more than its VRAM.
 */
static bool allocates_from_gtt(const struct gpu *gpu, const struct opt_int *sensors)
{
	struct opt_int pool = gpu->vram_total_bytes;
	struct opt_int vram = sensors[SENSOR_VRAM_TOTAL], gtt = sensors[SENSOR_GTT_TOTAL];

	if (!pool.known || !vram.known || pool.value == vram.value)
		return false;
	return pool.value > vram.value || (gtt.known && pool.value == gtt.value);
}

static void publish_memory(struct gpu *gpu, const struct opt_int *sensors, bool is_whole_card)
{
	/* An MI300A has no carve-out, and its "0 of 0" says nothing about its memory. */
	if (!sensors[SENSOR_VRAM_TOTAL].known || sensors[SENSOR_VRAM_TOTAL].value > 0) {
		gpu->card_vram_total_bytes = sensors[SENSOR_VRAM_TOTAL];
		gpu->card_vram_used_bytes = sensors[SENSOR_VRAM_USED];
	}
	if (!is_whole_card)
		return;
	struct opt_int used = allocates_from_gtt(gpu, sensors) ? sensors[SENSOR_GTT_USED]
							       : gpu->card_vram_used_bytes;

	/* Without the card's figure, the GPU keeps the sum over its processes. */
	if (used.known)
		gpu->vram_used_bytes = used;
	if (!gpu->vram_total_bytes.known)
		gpu->vram_total_bytes = gpu->card_vram_total_bytes;
}

static void publish_card(struct snapshot *draft, struct gpu *gpu, const struct card_values *values)
{
	const struct opt_int *sensors = values->sensors;

	if (lacks_name(gpu) && values->name[0])
		gpu->name = shorten_name(draft->arena, values->name);
	gpu->busy_percent = sensors[SENSOR_BUSY];
	gpu->power_watts = scale_sensor(sensors[SENSOR_POWER], 1e6);
	gpu->power_cap_watts = scale_sensor(sensors[SENSOR_POWER_CAP], 1e6);
	gpu->temperature_celsius = scale_sensor(sensors[SENSOR_TEMPERATURE], 1e3);
	/*
	 * A card's VRAM is a GPU's only if the card is not partitioned. Counting its nodes is not
	 * enough, since a container may see only one of them.
	 */
	bool is_partition = values->is_partitioned || gpu->partition.value > 0 ||
			    count_nodes_at(draft->gpus, draft->gpu_count, gpu->pci) > 1;

	publish_memory(gpu, sensors, !is_partition);
}

static bool has_any_value(const struct card_values *values)
{
	for_each(sensor, values->sensors, SENSORS)
		if (sensor->known)
			return true;
	return false;
}

static void publish_status(const struct sensors_source *self, struct snapshot *draft,
			   const struct sample_request *request)
{
	enum source_state state = SOURCE_UNAVAILABLE;
	const char *reason = self->value_count ? NULL : "there is no GPU to read sensors from";

	for_each(values, self->values, self->value_count) {
		const char *pci = values->identity.pci;

		if (values->is_asleep || has_any_value(values))
			state = SOURCE_OK;
		if (values->is_asleep && !reason)
			reason =
				arena_format(draft->arena,
					     "GPU %s is asleep, and reading it would wake it", pci);
		else if (!values->is_asleep && !has_any_value(values))
			reason = arena_format(draft->arena,
					      "no sensor of GPU %s can be read; they belong in "
					      "sys/bus/pci/devices/%s",
					      pci, pci);
	}
	if (async_read_is_late(&self->read, request->now_ns, 0)) {
		state = self->read.has_result ? SOURCE_STALE : SOURCE_UNAVAILABLE;
		reason = SOURCE_STILL_READING
			"reading the sensors; if this lasts, look for a GPU reset in dmesg";
	}
	draft_set_source(draft, STATUS_NAME, state, async_read_age_ms(&self->read, request->now_ns),
			 reason);
}

static void fill_snapshot(struct source *source, struct snapshot *draft,
			  const struct sample_request *request)
{
	struct sensors_source *self = self_of(source);

	if (self->context->flags.skips_measurements)
		return;
	if (!draft->gpu_count && !self->context->is_live)
		list_cards_as_gpus(self->context->root_fd, draft);
	if (async_read_is_due(&self->read, request->now_ns, SOURCE_MIN_INTERVAL_NS) &&
	    files_ensure_dup(&self->work->root_fd, self->context->root_fd)) {
		update_card_list(self->work, draft);
		self->work->now_ns = request->now_ns;
		async_read_begin(&self->read, request->now_ns, request->timeout_ns);
	}
	for_each(values, self->values, self->value_count)
		for_each(gpu, draft->gpus, draft->gpu_count)
			if (text_equal(gpu->pci, values->identity.pci))
				publish_card(draft, gpu, values);
	publish_status(self, draft, request);
}

static void close_source(struct source *source)
{
	struct sensors_source *self = self_of(source);

	async_read_close(&self->read);
	free(self->values);
	free(self);
}

struct source *sensors_source_open(const struct source_context *context)
{
	static const struct async_read_ops ops = {
		.thread_name = "sensors",
		.run = read_cards,
		.collect = collect_values,
		.release = free_work,
	};
	struct sensors_source *self = memory_alloc(1, sizeof(*self));

	if (context->is_live)
		stderr_filter_install();
	self->source = (struct source){ .fill = fill_snapshot, .close = close_source };
	self->context = context;
	self->work = memory_alloc(1, sizeof(*self->work));
	self->work->root_fd = -1;
	self->work->is_live = context->is_live;
	async_read_init(&self->read, &ops, self->work, self);
	return &self->source;
}
