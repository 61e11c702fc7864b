#include "node/kfd/mqd_decode.h"

#include <stdlib.h>
#include <string.h>

#include "node/kfd/gpu_models.h"
#include "qos/memory.h"
#include "qos/text.h"

#define GRID_WORD 2
#define CU_MASKS_END 60
#define ACTIVE_WORD 130
#define RING_CONTROL_WORD 145
#define STACK_SIZE_WORD 175
#define WAVE_OFFSET_WORD 176
#define AQL_CONTROL_WORD 181
#define XCC_STRIDE_WORD 226
#define KNOWN_LAYOUTS MQD_COMMON

/*
 * Where the write index is, and how far the read index is from it: in the runtime's amd_queue_t,
 * which is aligned to 64 bytes, and in the page that libhsakmt (the "thunk") allocates.
 */
#define AQL_WRITE_OFFSET 56
#define AQL_READ_DISTANCE 72
#define THUNK_WRITE_OFFSET 8
#define THUNK_READ_DISTANCE 8

/*
 * Where each layout has one member of struct decoded_mqd. The value is ((high word << 32 | low
 * word) & mask), shifted left, or right if the shift is negative.
 */
struct mqd_field {
	size_t member;
	/* The member's name, such as "mqd.rptr". */
	const char *path;
	uint64_t mask;
	int shift;
	/* These are word numbers, and 0 stands for none. */
	uint8_t low[KNOWN_LAYOUTS], high[KNOWN_LAYOUTS];
};

// clang-format off
#define AT(member) offsetof(struct decoded_mqd, member), #member
#define ALL(word) { word, word, word, word }
#define NONE ALL(0)
#define WHOLE UINT64_MAX
#define DOORBELL_MASK 0x0ffffffc
#define PAGE_NUMBER_MASK UINT64_C(0xffffffffff)

static const struct mqd_field dispatch_fields[] = {
	{ AT(mqd.grid_x),		WHOLE,	0, ALL(2), NONE },
	{ AT(mqd.grid_y),		WHOLE,	0, ALL(3), NONE },
	{ AT(mqd.grid_z),		WHOLE,	0, ALL(4), NONE },
	{ AT(mqd.workgroup_x),		0xffff,	0, ALL(8), NONE },
	{ AT(mqd.workgroup_y),		0xffff,	0, ALL(9), NONE },
	{ AT(mqd.workgroup_z),		0xffff,	0, ALL(10), NONE },
	{ AT(mqd.kernel_address),	PAGE_NUMBER_MASK, 8, ALL(13), ALL(14) },
};

static const struct mqd_field compute_fields[] = {
	{ AT(mqd.packets_read),		WHOLE,	0, ALL(96), ALL(97) },
	{ AT(mqd.address),		WHOLE,	0, ALL(128), ALL(129) },
	{ AT(mqd.vmid),			0xf,	0, ALL(131), NONE },
	{ AT(mqd.pipe_priority),	WHOLE,	0, ALL(133), NONE },
	{ AT(mqd.queue_priority),	WHOLE,	0, ALL(134), NONE },
	{ AT(ring.base),		WHOLE,	8, ALL(136), ALL(137) },
	{ AT(mqd.rptr),			WHOLE,	0, ALL(138), NONE },
	{ AT(ring.read_address),	WHOLE,	0, ALL(139), ALL(140) },
	{ AT(ring.write_address),	WHOLE,	0, ALL(141), ALL(142) },
	{ AT(mqd.doorbell),		DOORBELL_MASK, -2, ALL(143), NONE },
	{ AT(mqd.save_area),		WHOLE,	0, ALL(171), ALL(172) },
	{ AT(mqd.save_area_bytes),	WHOLE,	0, ALL(177), NONE },
	{ AT(mqd.error),		WHOLE,	0, ALL(179), NONE },
	{ AT(mqd.wptr),			WHOLE,	0, ALL(182), ALL(183) },
};

static const struct mqd_field sdma_fields[] = {
	{ AT(ring.base),		WHOLE,	8, ALL(1), ALL(2) },
	{ AT(mqd.rptr),			WHOLE,	0, ALL(3), ALL(4) },
	{ AT(mqd.wptr),			WHOLE,	0, ALL(5), ALL(6) },
	{ AT(ring.read_address),	~UINT64_C(3), 0, { 9, 9, 8, 7 }, { 8, 8, 7, 8 } },
	{ AT(ring.write_address),	~UINT64_C(3), 0, { 0, 0, 27, 24 }, { 0, 0, 26, 25 } },
	{ AT(mqd.doorbell),		DOORBELL_MASK, -2, { 22, 22, 19, 17 }, NONE },
	{ AT(mqd.sdma_engine),		WHOLE,	0, { 126, 128, 126, 126 }, NONE },
	{ AT(mqd.sdma_slot),		WHOLE,	0, { 127, 129, 127, 127 }, NONE },
};
// clang-format on

static const char *const layout_names[] = { "v9", "v10", "v11", "v12", "common" };

enum mqd_layout mqd_layout_of(struct opt_int gfx_target_version)
{
	int major = gpu_model_major(gfx_target_version.value);

	if (!gfx_target_version.value)
		return MQD_COMMON;
	if (major < 9 || major > 12 || (major == 12 && gpu_model_minor(gfx_target_version.value)))
		return MQD_FOREIGN;
	return (enum mqd_layout)(MQD_V9 + major - 9);
}

static bool is_common(const struct mqd_field *field)
{
	return memcmp(field->low, field->low + 1, KNOWN_LAYOUTS - 1) == 0 &&
	       memcmp(field->high, field->high + 1, KNOWN_LAYOUTS - 1) == 0;
}

static void decode_fields(struct decoded_mqd *descriptor, enum mqd_layout layout,
			  const struct mqd_field *fields, size_t count)
{
	size_t column = layout == MQD_COMMON ? MQD_V9 : layout;

	for_each(field, fields, count) {
		size_t low = field->low[column], high = field->high[column];

		if (!low || MAX(low, high) >= descriptor->word_count ||
		    (layout == MQD_COMMON && !is_common(field)))
			continue;
		uint64_t value = high ? (uint64_t)descriptor->words[high] << 32 : 0;

		value = (value | descriptor->words[low]) & field->mask;
		value = field->shift < 0 ? value >> -field->shift : value << field->shift;
		*(struct opt_int *)(void *)((char *)descriptor + field->member) =
			known_int((int64_t)value);
	}
}

/*
 * Returns whether @word is a mask of compute units, of which there is one for each shader engine. A
 * v9 chip with XCCs has other things in words 39 to 42.
 */
static bool is_cu_mask(const struct decoded_mqd *descriptor, enum mqd_layout layout, size_t word)
{
	if (word >= 39 && word <= 42)
		return layout == MQD_V9 && descriptor->word_count > XCC_STRIDE_WORD &&
		       !descriptor->words[XCC_STRIDE_WORD];
	if (word >= 44 && word <= 47)
		return layout == MQD_V11 || layout == MQD_V12;
	return (word >= 23 && word <= 27 && word != 25) || (word == 59 && layout == MQD_V12);
}

static void decode_cu_mask(struct decoded_mqd *descriptor, enum mqd_layout layout)
{
	bool is_masked = false;
	int64_t cus = 0;

	if (descriptor->word_count <= CU_MASKS_END)
		return;
	for (size_t copy = 0; copy < descriptor->copies; copy++) {
		for (size_t word = 0; word < CU_MASKS_END; word++) {
			uint32_t mask = descriptor->words[copy * descriptor->word_count + word];

			if (!is_cu_mask(descriptor, layout, word))
				continue;
			is_masked |= mask != UINT32_MAX;
			/* Setting a mask leaves the words of absent engines as they were. */
			cus += mask != UINT32_MAX ? __builtin_popcount(mask) : 0;
		}
	}
	descriptor->mqd.cu_masked = known_bool(is_masked);
	descriptor->mqd.cus = (struct opt_int){ is_masked, cus };
}

static void decode_compute(struct decoded_mqd *descriptor, enum mqd_layout layout)
{
	const uint32_t *words = descriptor->words;
	size_t count = descriptor->word_count;

	decode_fields(descriptor, layout, compute_fields, ARRAY_SIZE(compute_fields));
	/* Linux 7 leaves this word 0 whatever the priority is, so a 0 tells nothing. */
	descriptor->mqd.queue_priority.known &= descriptor->mqd.queue_priority.value != 0;
	/* The grid stays zero until the firmware has saved a dispatch. */
	if (count > GRID_WORD && words[GRID_WORD])
		decode_fields(descriptor, layout, dispatch_fields, ARRAY_SIZE(dispatch_fields));
	decode_cu_mask(descriptor, layout);
	if (count > WAVE_OFFSET_WORD && words[WAVE_OFFSET_WORD] >= words[STACK_SIZE_WORD])
		descriptor->mqd.saved_wave_bytes =
			known_int(words[WAVE_OFFSET_WORD] - words[STACK_SIZE_WORD]);
	if (count > ACTIVE_WORD)
		descriptor->mqd.active = known_bool(words[ACTIVE_WORD] & 1);
	if (count > RING_CONTROL_WORD && (words[RING_CONTROL_WORD] & 0x3f) < 32)
		descriptor->ring.bytes = known_int(INT64_C(8) << (words[RING_CONTROL_WORD] & 0x3f));
	if (count > AQL_CONTROL_WORD)
		descriptor->ring.format = words[AQL_CONTROL_WORD] & 1 ? RING_AQL : RING_PM4;
	if (descriptor->ring.format == RING_PM4)
		descriptor->mqd.packets_read = (struct opt_int){ 0 };
}

static void decode_sdma(struct decoded_mqd *descriptor, enum mqd_layout layout)
{
	struct queue_ring *ring = &descriptor->ring;

	decode_fields(descriptor, layout, sdma_fields, ARRAY_SIZE(sdma_fields));
	ring->format = RING_SDMA;
	ring->bytes = known_int(INT64_C(4) << (descriptor->words[0] >> 1 & 0x1f));
	if (!ring->write_address.value && ring->read_address.value > THUNK_READ_DISTANCE)
		ring->write_address = known_int(ring->read_address.value - THUNK_READ_DISTANCE);
}

static bool is_recognised(const struct decoded_mqd *descriptor, enum queue_type type)
{
	if (!descriptor->word_count)
		return false;
	if (type == QUEUE_SDMA)
		return descriptor->word_count <= MQD_SDMA_V10_WORDS;
	return descriptor->word_count <= MQD_COMPUTE_WORDS &&
	       descriptor->words[0] == MQD_COMPUTE_HEADER;
}

void mqd_decode(struct decoded_mqd *descriptor, enum queue_type type, enum mqd_layout layout)
{
	static const char *const formats[] = { NULL, "aql", "pm4", "sdma" };

	descriptor->mqd = (struct mqd){ .copies = (int)descriptor->copies };
	descriptor->ring = (struct queue_ring){ 0 };
	if (layout == MQD_FOREIGN || !is_recognised(descriptor, type))
		return;
	if (type == QUEUE_SDMA)
		decode_sdma(descriptor, layout);
	else
		decode_compute(descriptor, layout);
	descriptor->ring.doorbell = descriptor->mqd.doorbell;
	descriptor->mqd.read_address = descriptor->ring.read_address;
	descriptor->mqd.write_address = descriptor->ring.write_address;
	descriptor->mqd.layout = layout_names[layout];
	descriptor->mqd.format = formats[descriptor->ring.format];
}

enum mqd_layout mqd_layout_named(const char *name)
{
	enum mqd_layout layout = MQD_V9;

	while (layout < MQD_FOREIGN && !text_equal(layout_names[layout], name))
		layout++;
	return layout;
}

static const char *find_field_name(const struct mqd_field *fields, size_t count,
				   enum mqd_layout layout, size_t word)
{
	for_each(field, fields, count)
		if (word && field->low[layout == MQD_COMMON ? MQD_V9 : layout] == word &&
		    (layout != MQD_COMMON || is_common(field)))
			return strchr(field->path, '.') + 1;
	return NULL;
}

const char *mqd_word_name(const struct decoded_mqd *descriptor, enum queue_type type,
			  enum mqd_layout layout, size_t word)
{
	static const char *const others[] = {
		[0] = "header",
		[ACTIVE_WORD] = "active",
		[RING_CONTROL_WORD] = "ring_control",
		[WAVE_OFFSET_WORD] = "wave_offset",
		[AQL_CONTROL_WORD] = "aql_control",
	};

	if (layout == MQD_FOREIGN)
		return NULL;
	if (type == QUEUE_SDMA)
		return word ? find_field_name(sdma_fields, ARRAY_SIZE(sdma_fields), layout, word)
			    : "ring_control";
	if (is_cu_mask(descriptor, layout, word))
		return MQD_CU_MASK_NAME;
	if (word < ARRAY_SIZE(others) && others[word])
		return others[word];
	const char *name =
		find_field_name(compute_fields, ARRAY_SIZE(compute_fields), layout, word);

	return name ? name
		    : find_field_name(dispatch_fields, ARRAY_SIZE(dispatch_fields), layout, word);
}

struct queue_ring mqd_guess_ring(enum queue_type type, uint64_t write_address)
{
	struct queue_ring ring = { .write_address = known_int((int64_t)write_address) };
	uint64_t distance = THUNK_READ_DISTANCE;

	if (type == QUEUE_SDMA) {
		ring.format = RING_SDMA;
	} else if (write_address % 64 == AQL_WRITE_OFFSET) {
		ring.format = RING_AQL;
		distance = AQL_READ_DISTANCE;
	} else if (write_address % 4096 == THUNK_WRITE_OFFSET) {
		ring.format = RING_PM4;
	} else {
		return ring;
	}
	ring.read_address = known_int((int64_t)(write_address + distance));
	return ring;
}
