/* Tests the parsers of mqds, rls and hqds on made-up dumps, both sound and damaged. */
#include <stdio.h>

#include "node/kfd/hqds_parse.h"
#include "node/kfd/mqd_decode.h"
#include "node/kfd/mqds_parse.h"
#include "node/kfd/rls_parse.h"
#include "qos/memory.h"
#include "support/unit.h"

static const char runlist[] =
	"Node 2, gpu_id 1a2b:\n"
	"  00000000: c000a100 14008003 c005a200 3c000018 00004800 00100e00 00000000 00001008\n"
	"  00000020: 00007f00 c005a200 20000010 00004008 00200000 00000001 00002038 00007f00\n"
	"  00000040: c002a500 00000000 00000000 00000000\n"
	"Node 3, gpu_id 3c:\n"
	"  No active runlist\n";

static void print_block(FILE *out, size_t words, uint32_t first)
{
	for (size_t i = 0; i < words; i++) {
		if (i % 8 == 0)
			fprintf(out, "    %08zx:", i * 4);
		fprintf(out, " %08x%s", first + (uint32_t)i * 0x01abcdefU,
			i % 8 == 7 || i == words - 1 ? "\n" : "");
	}
}

static char *make_mqds(void)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fputs("Process 70 PASID 0x8001:\n  Compute queue on device 1a2b\n", out);
	print_block(out, 512, 1);
	print_block(out, 512, 2);
	fputs("  SDMA queue on device 1a2b\n", out);
	print_block(out, 128, 3);
	print_block(out, 128, 4);
	fputs("  DIQ on device 1a2b\n", out);
	print_block(out, 512, 5);
	fputs("Process 9 PASID 9:\nProcess 70 PASID 70:\n  SDMA queue on device 3c\n", out);
	print_block(out, 130, 6);
	fclose(out);
	return text;
}

static char *make_hqds(void)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fputs("Node 2, gpu_id 1a2b:\n Inst 3,  CP Pipe 1, Queue 5\n", out);
	print_block(out, 56, 1);
	fputs("  CP Pipe 2, Queue 6\n", out);
	print_block(out, 56, 2);
	fputs("Node 3, gpu_id 3c:\n Device is stopped\n", out);
	fclose(out);
	return text;
}

/* Parses a copy of @text, which arrives in pieces of @step bytes. */
static void feed(struct hexdump *dump, const char *text, size_t length, size_t step)
{
	char *copy = memory_alloc(length + 1, 1);

	memcpy(copy, text, length);
	for (size_t at = 0; at < length; at += step)
		lines_feed(&dump->lines, copy + at, MIN(step, length - at));
	hexdump_end(dump);
	free(copy);
}

TEST(mqds_gives_every_copy_however_the_bytes_arrive)
{
	char *text = make_mqds();
	struct mqds mqds;

	for (size_t step = 1; step < 100000; step *= 13) {
		mqds_begin(&mqds);
		feed(&mqds.dump, text, strlen(text), step);
		assert_string_equal(mqds.dump.problem, "");
		assert_int_equal(mqds.count, 2);
		assert_int_equal(mqds.processes[0].pasid, 0x8001);
		assert_int_equal(mqds.processes[0].queue_count, 3);
		const struct mqds_queue *queues = mqds.processes[0].queues;

		assert_int_equal(queues[0].copies, 2);
		for (uint32_t i = 0; i < 1024; i++)
			assert_int_equal(queues[0].words[i], 1 + i / 512 + i % 512 * 0x01abcdefU);
		assert_int_equal(queues[1].copies, 1);
		assert_int_equal(queues[1].words[0], 3);
		assert_int_equal(queues[2].word_count, 130);
		mqds_free(&mqds);
	}
	free(text);
}

TEST(a_digit_is_hexadecimal_or_the_line_is_refused)
{
	for (int byte = 1; byte < 256; byte++) {
		char text[] = "Process 1 PASID 1:\nSDMA queue on device 1\n00000000: 1230abcd\n";
		char *word = strstr(text, "1230");
		struct mqds mqds;

		word[3] = (char)byte;
		mqds_begin(&mqds);
		feed(&mqds.dump, text, strlen(text), 99);
		const struct mqds_queue *queue = mqds.processes[0].queues;

		assert_int_equal(queue->word_count, strchr("0123456789abcdefABCDEF", byte) != NULL);
		if (queue->word_count)
			assert_int_equal(queue->words[0], strtoul(word, NULL, 16));
		mqds_free(&mqds);
	}
}

TEST(queues_after_a_garbled_process_go_to_nobody)
{
	static const char text[] = "Process 1 PASID 1:\nProcess 2# PASID\n"
				   "  SDMA queue on device 1\n";
	struct mqds mqds;

	mqds_begin(&mqds);
	feed(&mqds.dump, text, strlen(text), 99);
	assert_int_equal(mqds.processes[0].queue_count, 0);
	assert_string_equal(mqds.dump.problem, "line 2 is not understood");
	mqds_free(&mqds);
}

TEST(rls_gives_queues_engines_and_oversubscription)
{
	struct rls rls;

	rls_begin(&rls);
	feed(&rls.dump, runlist, strlen(runlist), 7);
	assert_string_equal(rls.dump.problem, "");
	assert_true(rls.nodes[0].is_whole && rls.nodes[0].is_oversubscribed);
	assert_true(rls.nodes[1].is_whole && !rls.nodes[1].is_active);
	const struct rls_queue *queues = rls.nodes[0].processes[0].queues;

	assert_int_equal(queues[0].sdma_engine, 15);
	assert_int_equal(queues[1].type, QUEUE_COMPUTE);
	assert_int_equal(queues[1].mqd_address, 0x100200000);
	assert_int_equal(queues[1].write_address, 0x7f0000002038);
	rls_free(&rls);

	rls_begin(&rls);
	feed(&rls.dump, runlist, (size_t)(strstr(runlist, " 00200000") - runlist), 7);
	assert_false(rls.nodes[0].is_whole);
	assert_int_equal(rls.nodes[0].processes[0].queue_count, 1);
	assert_non_null(strstr(rls.dump.problem, "cut off"));
	rls_free(&rls);
}

TEST(lone_carriage_returns_and_no_break_spaces_are_accepted)
{
	static const char text[] = "Node 2, gpu_id 1a2b:\r\xc2\xa0No active runlist\r"
				   "Node\xc2\xa0"
				   "3, gpu_id 3c:\r  No active runlist\r";
	struct rls rls;

	rls_begin(&rls);
	feed(&rls.dump, text, strlen(text), 1);
	assert_string_equal(rls.dump.problem, "");
	assert_int_equal(rls.count, 2);
	rls_free(&rls);
}

TEST(hqds_gives_slots_with_and_without_an_xcc)
{
	char *text = make_hqds();
	struct hqds hqds;

	hqds_begin(&hqds);
	feed(&hqds.dump, text, strlen(text), 50);
	assert_string_equal(hqds.dump.problem, "");
	const struct hqd *slots = hqds.nodes[0].slots;

	assert_true(slots[0].xcc == 3 && slots[0].pipe == 1 && slots[0].queue == 5);
	assert_true(slots[1].xcc == 0 && slots[1].pipe == 2 && slots[1].queue == 6);
	assert_true(hqds_is_active(&slots[0]) && !hqds_is_active(&slots[1]));
	hqds_free(&hqds);
	free(text);
}

static void parse_all_ways(const char *text, size_t length)
{
	struct mqds mqds;
	struct rls rls;
	struct hqds hqds;

	mqds_begin(&mqds);
	rls_begin(&rls);
	hqds_begin(&hqds);
	feed(&mqds.dump, text, length, 4096);
	feed(&rls.dump, text, length, 4096);
	feed(&hqds.dump, text, length, 4096);
	for_each(process, mqds.processes, mqds.count) {
		for_each(queue, process->queues, process->queue_count) {
			struct decoded_mqd descriptor = { .words = queue->words,
							  .word_count = queue->word_count };

			mqd_decode(&descriptor, queue->type, MQD_V10);
			assert_true(queue->word_count >= MQD_SDMA_WORDS || mqds.dump.problem[0]);
		}
	}
	mqds_free(&mqds);
	rls_free(&rls);
	hqds_free(&hqds);
}

TEST(damage_is_survived_and_a_short_descriptor_has_a_reason)
{
	char *texts[] = { make_mqds(), make_hqds(), memory_copy_text(runlist) };
	unsigned seed = 1;

	for (size_t round = 0; round < 600; round++) {
		char *text = memory_copy_text(texts[round % 3]);
		size_t length = strlen(text);

		for (size_t left = round % 5; left; left--)
			text[(size_t)rand_r(&seed) % length] = (char)rand_r(&seed);
		parse_all_ways(text, round % 2 ? length : (size_t)rand_r(&seed) % length);
		free(text);
	}
	for_each(text, texts, ARRAY_SIZE(texts))
		free(*text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mqds_gives_every_copy_however_the_bytes_arrive),
		cmocka_unit_test(a_digit_is_hexadecimal_or_the_line_is_refused),
		cmocka_unit_test(queues_after_a_garbled_process_go_to_nobody),
		cmocka_unit_test(rls_gives_queues_engines_and_oversubscription),
		cmocka_unit_test(lone_carriage_returns_and_no_break_spaces_are_accepted),
		cmocka_unit_test(hqds_gives_slots_with_and_without_an_xcc),
		cmocka_unit_test(damage_is_survived_and_a_short_descriptor_has_a_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
