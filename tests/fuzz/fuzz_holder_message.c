/* Fuzzes the decoders of the holder: with the input itself, and with valid data changed by it. */
#include "fuzz.h"
#include "hold/protocol/message.h"

static void decode(const uint8_t *bytes, size_t size)
{
	uint8_t again[MESSAGE_MAX_BYTES];
	struct hold_status status;
	struct message message;

	if (message_decode(bytes, size, &message))
		assert(message_encode(&message, again) == size && memcmp(again, bytes, size) == 0);
	if (message_decode_status(bytes, size, &status))
		assert(status.claim_count <= HOLD_MAX_CLAIMS);
}

static void decode_changed(uint8_t *sound, size_t length, const uint8_t *changes, size_t size)
{
	for (size_t i = 0; i < length && i < size; i++)
		sound[i] ^= changes[i];
	decode(sound, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	uint8_t sound[MESSAGE_STATUS_MAX_BYTES];
	struct hold_status status = { .holder = 7, .claim_count = 2 };

	decode(bytes, size);
	decode_changed(sound, message_encode(&(struct message){ 0 }, sound), bytes, size);
	decode_changed(sound, message_encode_status(&status, sound), bytes, size);
	return 0;
}
