#include "node/kernel_names/job_reader.h"

#include "base/hash.h"
#include "qos/memory.h"

bool job_read(struct job_reader *reader, uint64_t address, void *bytes, size_t size)
{
	for (size_t done = 0; done < size; done += JOB_READ_BYTES)
		if (!reader->read_piece(reader, address + done, (char *)bytes + done,
					MIN(size - done, JOB_READ_BYTES)))
			return false;
	return true;
}

/* A job that forges a collision only misnames its own kernels. */
static uint64_t add_to_hash(uint64_t hash, const unsigned char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = hash64_add(hash, bytes[i]);
	return hash;
}

struct job_checksum job_checksum_of(uint64_t address, const void *bytes, size_t size)
{
	return (struct job_checksum){ address, size, add_to_hash(HASH64_START, bytes, size) };
}

static bool checksum_matches(struct job_reader *reader, const struct job_checksum *checksum)
{
	unsigned char piece[JOB_READ_BYTES];
	uint64_t hash = HASH64_START;

	for (uint64_t done = 0; done < checksum->size; done += sizeof(piece)) {
		size_t size = MIN(checksum->size - done, sizeof(piece));

		if (!reader->read_piece(reader, checksum->address + done, piece, size))
			return false;
		hash = add_to_hash(hash, piece, size);
	}
	return hash == checksum->hash;
}

bool job_checksums_match(struct job_reader *reader, const struct job_checksum *checksums,
			 size_t count)
{
	for_each(checksum, checksums, count)
		if (!checksum_matches(reader, checksum))
			return false;
	return true;
}
