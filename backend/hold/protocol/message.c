#include "hold/protocol/message.h"

#include <string.h>

/* "GQH" and the version, which changes with any layout below. */
#define MAGIC UINT32_C(0x01485147)

/* One walk over the fields serves both directions, so that they cannot drift apart. */
struct walk {
	const uint8_t *in; /* NULL when encoding */
	uint8_t *out;
	size_t size, at;
	uint32_t checksum; /* FNV-1a of the bytes so far */
	bool bad;
};

static uint8_t walk_byte(struct walk *walk, uint8_t byte)
{
	if (walk->at == walk->size) {
		walk->bad = true;
		return 0;
	}
	if (walk->in)
		byte = walk->in[walk->at++];
	else if (walk->out)
		walk->out[walk->at++] = byte;
	walk->checksum = (walk->checksum ^ byte) * UINT32_C(16777619);
	return byte;
}

/* Little-endian. Returns the value written or read, or 0 if it is above max. */
static uint64_t walk_number(struct walk *walk, uint64_t value, unsigned bytes, uint64_t max)
{
	uint64_t result = 0;

	for (unsigned shift = 0; shift < 8 * bytes; shift += 8)
		result |= (uint64_t)walk_byte(walk, (uint8_t)(value >> shift)) << shift;
	walk->bad |= result > max;
	return result > max ? 0 : result;
}

static void walk_constant(struct walk *walk, uint32_t value)
{
	if (walk_number(walk, value, 4, UINT32_MAX) != value)
		walk->bad = true;
}

static unsigned walk_choice(struct walk *walk, unsigned value, unsigned count)
{
	return (unsigned)walk_number(walk, value, 1, count - 1);
}

static void walk_bool(struct walk *walk, bool *value)
{
	*value = walk_choice(walk, *value, 2);
}

static void walk_int(struct walk *walk, int *value)
{
	*value = (int)walk_number(walk, (uint64_t)*value, 4, INT32_MAX);
}

static void walk_u32(struct walk *walk, uint32_t *value)
{
	*value = (uint32_t)walk_number(walk, *value, 4, UINT32_MAX);
}

static void walk_u64(struct walk *walk, uint64_t *value)
{
	*value = walk_number(walk, *value, 8, UINT64_MAX);
}

static void walk_time(struct walk *walk, int64_t *value)
{
	*value = (int64_t)walk_number(walk, (uint64_t)*value, 8, INT64_MAX);
}

static void walk_who(struct walk *walk, char who[HOLD_WHO_SIZE])
{
	bool ended = false;

	for (size_t i = 0; i < HOLD_WHO_SIZE - 1; i++) {
		who[i] = (char)walk_number(walk, ended ? 0 : (uint8_t)who[i], 1, ended ? 0 : 255);
		ended = !who[i];
	}
	who[HOLD_WHO_SIZE - 1] = '\0';
}

static void walk_terms(struct walk *walk, struct hold_terms *terms)
{
	terms->kind = walk_choice(walk, terms->kind, HOLD_KIND_COUNT);
	walk_who(walk, terms->who);
	walk_time(walk, &terms->limit_ns);
	walk_time(walk, &terms->linger_ns);
	walk_time(walk, &terms->min_run_ns);
	terms->grace = walk_byte(walk, terms->grace);
}

static void walk_message(struct walk *walk, struct message *message)
{
	walk_constant(walk, MAGIC);
	message->type = walk_choice(walk, message->type, MESSAGE_TYPE_COUNT);
	walk_u64(walk, &message->claim);
	walk_int(walk, &message->process.pid);
	walk_time(walk, &message->process.start_time);
	walk_terms(walk, &message->terms);
	walk_bool(walk, &message->linger);
	walk_bool(walk, &message->suspended);
	walk_bool(walk, &message->resting);
	walk_bool(walk, &message->touched);
	walk_u32(walk, &message->queues);
	walk_time(walk, &message->driver_ns);
	walk_time(walk, &message->deadline_ns);
	message->outcome.cause = walk_choice(walk, message->outcome.cause, HOLD_CAUSE_COUNT);
	walk_int(walk, &message->outcome.detail);
}

static void walk_claim(struct walk *walk, struct hold_claim *claim)
{
	walk_u64(walk, &claim->id);
	claim->kind = walk_choice(walk, claim->kind, HOLD_KIND_COUNT);
	walk_who(walk, claim->who);
	walk_int(walk, &claim->claimant);
	walk_bool(walk, &claim->tied);
	walk_bool(walk, &claim->suspending);
	walk_time(walk, &claim->since_ns);
	walk_time(walk, &claim->deadline_ns);
}

static void walk_status(struct walk *walk, struct hold_status *status)
{
	walk_constant(walk, MAGIC);
	walk_int(walk, &status->holder);
	walk_bool(walk, &status->suspended);
	walk_u32(walk, &status->queues);
	status->claim_count = walk_choice(walk, status->claim_count, HOLD_MAX_CLAIMS + 1);
	for (uint32_t i = 0; i < status->claim_count; i++)
		walk_claim(walk, &status->claims[i]);
	walk_constant(walk, walk->checksum);
}

static struct walk walk_start(const uint8_t *in, uint8_t *out, size_t size)
{
	return (struct walk){
		.in = in, .out = out, .size = size, .checksum = UINT32_C(2166136261)
	};
}

size_t message_encode(const struct message *message, uint8_t bytes[MESSAGE_MAX_BYTES])
{
	struct walk walk = walk_start(NULL, bytes, MESSAGE_MAX_BYTES);
	struct message copy = *message;

	walk_message(&walk, &copy);
	return walk.at;
}

bool message_decode(const uint8_t *bytes, size_t size, struct message *message)
{
	struct walk walk = walk_start(bytes, NULL, size);

	memset(message, 0, sizeof(*message));
	walk_message(&walk, message);
	return !walk.bad && walk.at == size;
}

size_t message_encode_status(const struct hold_status *status,
			     uint8_t bytes[MESSAGE_STATUS_MAX_BYTES])
{
	struct walk walk = walk_start(NULL, bytes, MESSAGE_STATUS_MAX_BYTES);
	struct hold_status copy = *status;

	walk_status(&walk, &copy);
	return walk.at;
}

bool message_decode_status(const uint8_t *bytes, size_t size, struct hold_status *status)
{
	struct walk walk = walk_start(bytes, NULL, size);

	memset(status, 0, sizeof(*status));
	walk_status(&walk, status);
	return !walk.bad;
}
