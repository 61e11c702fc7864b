#include "node/kfd/mqd_export.h"

#include <stdlib.h>
#include <string.h>

#include "qos/clock.h"
#include "qos/memory.h"

#define WORD_DIGITS 8

static const char *format_words(struct arena *arena, const uint32_t *words, size_t count)
{
	char *text = arena_alloc(arena, count * (WORD_DIGITS + 1) + 1), *at = text;

	for_each(word, words, count) {
		if (word != words)
			*at++ = ' ';
		for (int digit = WORD_DIGITS - 1; digit >= 0; digit--)
			*at++ = "0123456789abcdef"[*word >> 4 * digit & 0xf];
	}
	return text;
}

struct mqd *mqd_export(struct arena *arena, const struct decoded_mqd *descriptor, int64_t now_ns,
		       bool with_words)
{
	struct mqd *mqd = arena_alloc(arena, sizeof(*mqd));
	size_t count = descriptor->word_count;

	*mqd = descriptor->mqd;
	mqd->age_ms = MAX(now_ns - descriptor->read_ns, 0) / NS_PER_MS;
	if (descriptor->changed_ns.known)
		mqd->changed_ms =
			known_int(MAX(now_ns - descriptor->changed_ns.value, 0) / NS_PER_MS);
	for (size_t copy = 0; with_words && copy < descriptor->copies; copy++) {
		struct mqd_dump *dump = ARENA_PUSH(arena, mqd->dumps, mqd->dump_count);

		dump->words = format_words(arena, descriptor->words + copy * count, count);
		if (descriptor->words_before)
			dump->words_before =
				format_words(arena, descriptor->words_before + copy * count, count);
	}
	return mqd;
}

static struct decoded_mqd as_descriptor(const struct mqd_copy *copy)
{
	return (struct decoded_mqd){ .words = copy->words,
				     .word_count = copy->word_count,
				     .copies = 1 };
}

struct mqd_copy mqd_copy_parse(const struct queue *queue, const char *words)
{
	struct mqd_copy copy = { 0 };

	for (char *end; words; words = end) {
		uint32_t word = (uint32_t)strtoul(words, &end, 16);

		if (end == words)
			break;
		*ARRAY_PUSH(copy.words, copy.word_count) = word;
	}
	struct decoded_mqd descriptor = as_descriptor(&copy);

	mqd_decode(&descriptor, queue->type, mqd_layout_named(queue->mqd->layout));
	copy.mqd = descriptor.mqd;
	copy.mqd.copies = queue->mqd->copies;
	return copy;
}

const char *mqd_copy_word_name(const struct queue *queue, const struct mqd_copy *copy, size_t word)
{
	struct decoded_mqd descriptor = as_descriptor(copy);

	return mqd_word_name(&descriptor, queue->type, mqd_layout_named(copy->mqd.layout), word);
}
