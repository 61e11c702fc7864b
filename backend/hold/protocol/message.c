#include "hold/protocol/message.h"

#include <string.h>

#include "base/hash.h"

/* "GQH" and the version, which changes with any layout below. */
#define MAGIC UINT32_C(0x01485147)

/* The same functions encode and decode each field, so that the two cannot drift apart. */
struct codec {
	const uint8_t *in; /* NULL when encoding */
	uint8_t *out;
	size_t size, at;
	uint32_t checksum; /* FNV-1a of the bytes so far */
	bool bad;
};

static uint8_t codec_byte(struct codec *codec, uint8_t byte)
{
	if (codec->at == codec->size) {
		codec->bad = true;
		return 0;
	}
	if (codec->in)
		byte = codec->in[codec->at++];
	else if (codec->out)
		codec->out[codec->at++] = byte;
	codec->checksum = hash32_add(codec->checksum, byte);
	return byte;
}

/* Writes or reads a little-endian number and returns it. One above @max marks the data bad. */
static uint64_t codec_number(struct codec *codec, uint64_t value, unsigned bytes, uint64_t max)
{
	uint64_t result = 0;

	for (unsigned shift = 0; shift < 8 * bytes; shift += 8)
		result |= (uint64_t)codec_byte(codec, (uint8_t)(value >> shift)) << shift;
	codec->bad |= result > max;
	return result > max ? 0 : result;
}

static void codec_constant(struct codec *codec, uint32_t value)
{
	if (codec_number(codec, value, 4, UINT32_MAX) != value)
		codec->bad = true;
}

static unsigned codec_choice(struct codec *codec, unsigned value, unsigned count)
{
	return (unsigned)codec_number(codec, value, 1, count - 1);
}

static void codec_bool(struct codec *codec, bool *value)
{
	*value = codec_choice(codec, *value, 2);
}

static void codec_int(struct codec *codec, int *value)
{
	*value = (int)codec_number(codec, (uint64_t)*value, 4, INT32_MAX);
}

static void codec_u32(struct codec *codec, uint32_t *value)
{
	*value = (uint32_t)codec_number(codec, *value, 4, UINT32_MAX);
}

static void codec_u64(struct codec *codec, uint64_t *value)
{
	*value = codec_number(codec, *value, 8, UINT64_MAX);
}

static void codec_time(struct codec *codec, int64_t *value)
{
	*value = (int64_t)codec_number(codec, (uint64_t)*value, 8, INT64_MAX);
}

/* The name is padded with NULs, and a decoder refuses anything else after its end. */
static void codec_who(struct codec *codec, char who[HOLD_WHO_SIZE])
{
	bool ended = false;

	for (size_t i = 0; i < HOLD_WHO_SIZE - 1; i++) {
		who[i] = (char)codec_number(codec, ended ? 0 : (uint8_t)who[i], 1, ended ? 0 : 255);
		ended = !who[i];
	}
	who[HOLD_WHO_SIZE - 1] = '\0';
}

static void codec_terms(struct codec *codec, struct hold_terms *terms)
{
	terms->kind = codec_choice(codec, terms->kind, HOLD_KIND_COUNT);
	codec_who(codec, terms->who);
	codec_time(codec, &terms->limit_ns);
	codec_time(codec, &terms->linger_ns);
	codec_time(codec, &terms->min_run_ns);
	terms->grace = codec_byte(codec, terms->grace);
}

static void codec_message(struct codec *codec, struct message *message)
{
	codec_constant(codec, MAGIC);
	message->type = codec_choice(codec, message->type, MESSAGE_TYPE_COUNT);
	codec_u64(codec, &message->claim);
	codec_int(codec, &message->process.pid);
	codec_time(codec, &message->process.start_time);
	codec_terms(codec, &message->terms);
	codec_bool(codec, &message->linger);
	codec_bool(codec, &message->suspended);
	codec_bool(codec, &message->in_min_run);
	codec_bool(codec, &message->touched);
	codec_u32(codec, &message->queues);
	codec_time(codec, &message->driver_ns);
	codec_time(codec, &message->deadline_ns);
	message->outcome.cause = codec_choice(codec, message->outcome.cause, HOLD_CAUSE_COUNT);
	codec_int(codec, &message->outcome.detail);
}

static void codec_claim(struct codec *codec, struct hold_claim *claim)
{
	codec_u64(codec, &claim->id);
	claim->kind = codec_choice(codec, claim->kind, HOLD_KIND_COUNT);
	codec_who(codec, claim->who);
	codec_int(codec, &claim->claimant);
	codec_bool(codec, &claim->ends_with_client);
	codec_bool(codec, &claim->suspending);
	codec_time(codec, &claim->since_ns);
	codec_time(codec, &claim->deadline_ns);
}

static void codec_status(struct codec *codec, struct hold_status *status)
{
	codec_constant(codec, MAGIC);
	codec_int(codec, &status->holder);
	codec_bool(codec, &status->suspended);
	codec_u32(codec, &status->queues);
	status->claim_count = codec_choice(codec, status->claim_count, HOLD_MAX_CLAIMS + 1);
	for (uint32_t i = 0; i < status->claim_count; i++)
		codec_claim(codec, &status->claims[i]);
	codec_constant(codec, codec->checksum);
}

static struct codec codec_start(const uint8_t *in, uint8_t *out, size_t size)
{
	return (struct codec){ .in = in, .out = out, .size = size, .checksum = HASH32_START };
}

size_t message_encode(const struct message *message, uint8_t bytes[MESSAGE_MAX_BYTES])
{
	struct codec codec = codec_start(NULL, bytes, MESSAGE_MAX_BYTES);
	struct message copy = *message;

	codec_message(&codec, &copy);
	return codec.at;
}

bool message_decode(const uint8_t *bytes, size_t size, struct message *message)
{
	struct codec codec = codec_start(bytes, NULL, size);

	memset(message, 0, sizeof(*message));
	codec_message(&codec, message);
	return !codec.bad && codec.at == size;
}

size_t message_encode_status(const struct hold_status *status,
			     uint8_t bytes[MESSAGE_STATUS_MAX_BYTES])
{
	struct codec codec = codec_start(NULL, bytes, MESSAGE_STATUS_MAX_BYTES);
	struct hold_status copy = *status;

	codec_status(&codec, &copy);
	return codec.at;
}

bool message_decode_status(const uint8_t *bytes, size_t size, struct hold_status *status)
{
	struct codec codec = codec_start(bytes, NULL, size);

	memset(status, 0, sizeof(*status));
	codec_status(&codec, status);
	return !codec.bad;
}
