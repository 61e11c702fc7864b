#include "helpers/verbs/payload.h"

#include <arpa/inet.h>
#include <string.h>

/*
 * The multiplier is odd, so no word repeats within a message, and each word differs from the word
 * at the same place in the message before. Shifted and stale data are therefore noticed.
 */
#define STRIDE 0x9e3779b1U
#define ADVICE "; data is damaged or misrouted on this path, so check dmesg and the port counters"

void payload_fill(uint8_t *bytes, uint32_t size, uint32_t sequence)
{
	uint32_t words[PROBE_MAX_BYTES / sizeof(uint32_t)];

	for (uint32_t i = 0; i * sizeof(uint32_t) < size; i++)
		words[i] = htonl(i ? (sequence + i) * STRIDE : sequence);
	memcpy(bytes, words, size);
}

bool payload_check(const uint8_t *bytes, uint32_t length, uint32_t size, uint32_t sequence,
		   struct error *error)
{
	uint8_t expected[PROBE_MAX_BYTES];
	uint32_t first, offset = 0;

	if (length != size)
		return error_set(error, STATUS_FAILED, "message %u has %u bytes, not %u" ADVICE,
				 sequence, length, size);
	memcpy(&first, bytes, sizeof(first));
	if (ntohl(first) != sequence)
		return error_set(error, STATUS_FAILED, "message %u came in place of %u" ADVICE,
				 ntohl(first), sequence);
	payload_fill(expected, size, sequence);
	if (memcmp(bytes, expected, size) == 0)
		return true;
	while (offset < size - 1 && bytes[offset] == expected[offset])
		offset++;
	return error_set(error, STATUS_FAILED, "message %u is wrong from byte %u" ADVICE, sequence,
			 offset);
}
