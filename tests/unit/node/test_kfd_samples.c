/*
 * Tests the parsers of mqds, rls and hqds on dumps from real GPUs, against the values in the
 * samples' expected.json. It covers the values that no snapshot shows; the end-to-end tests cover
 * the rest. Without the samples the test is skipped, or fails if CI=true.
 */
#include <fcntl.h>
#include <json.h>
#include <unistd.h>

#include "base/files.h"
#include "node/kfd/hqds_parse.h"
#include "node/kfd/mqds_parse.h"
#include "node/kfd/rls_parse.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "support/unit.h"

#define SAMPLES "../shared/samples"
#define GET json_object_object_get
#define AT json_object_array_get_idx
#define LENGTH json_object_array_length
#define EXPECT(object, key, value) assert_int_equal(value, get_number(object, key))

static int64_t get_number(json_object *object, const char *key)
{
	assert_non_null(GET(object, key));
	return json_object_get_int64(GET(object, key));
}

static uint64_t parse_hex(json_object *text)
{
	return strtoull(json_object_get_string(text), NULL, 16);
}

static json_object *get_by_gpu(json_object *object, uint32_t gpu_id)
{
	char key[16];

	return GET(object, text_format(key, sizeof(key), "%x", gpu_id));
}

static void parse_sample_file(struct hexdump *dump, const char *sample, const char *name)
{
	int fd = files_open(AT_FDCWD, SAMPLES "/%s/%s", sample, name);

	assert_true(fd < 0 || lines_read(&dump->lines, fd, LIMIT_DEBUGFS_BYTES));
	hexdump_end(dump);
	files_close(&fd);
}

static void check_rls(json_object *want, const struct rls *rls)
{
	assert_int_equal(rls->count, json_object_object_length(want));
	for_each(node, rls->nodes, rls->count) {
		json_object *parts = get_by_gpu(want, node->gpu_id);

		assert_int_equal(node->process_count, parts ? LENGTH(parts) : 0);
		for_each(process, node->processes, node->process_count) {
			json_object *part = AT(parts, (size_t)(process - node->processes));
			json_object *addresses = GET(part, "mapped_mqd_addrs");

			EXPECT(part, "pasid", process->pasid);
			EXPECT(part, "num_queues", process->total_queues);
			assert_int_equal(process->queue_count, LENGTH(addresses));
			for (size_t i = 0; i < process->queue_count; i++)
				assert_int_equal(process->queues[i].mqd_address,
						 parse_hex(AT(addresses, i)));
		}
	}
}

static void check_hqds(json_object *want, const struct hqds *hqds)
{
	static const char *const kinds[] = { "hiq", "cp", "sdma" };
	size_t blocks[3] = { 0 }, leftovers = 0;

	assert_int_equal(hqds->count, LENGTH(GET(want, "gpu_ids")));
	for_each(node, hqds->nodes, hqds->count) {
		int active = 0;

		assert_int_equal(node->gpu_id,
				 parse_hex(AT(GET(want, "gpu_ids"), (size_t)(node - hqds->nodes))));
		for_each(slot, node->slots, node->slot_count) {
			EXPECT(GET(want, "dwords_per_block"), kinds[slot->kind], slot->word_count);
			blocks[slot->kind]++;
			active += hqds_is_active(slot);
			leftovers += slot->kind == HQD_CP && !hqds_is_active(slot) &&
				     (slot->words[8] || slot->words[9]);
		}
		assert_int_equal(active, json_object_get_int(get_by_gpu(
						 GET(want, "active_cp_slots"), node->gpu_id)));
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		EXPECT(GET(want, "blocks"), kinds[i], blocks[i]);
	EXPECT(want, "inactive_cp_slots_with_leftover_ring", leftovers);
}

static void check_slots_of(json_object *want, const struct mqds_queue *queue,
			   const struct hqds_node *node, size_t *found)
{
	for_each(slot, node->slots, node->slot_count) {
		const uint32_t *words = slot->words;

		if (!hqds_is_active(slot) || slot->xcc >= queue->copies ||
		    words[0] != queue->words[slot->xcc * queue->word_count + HQDS_FIRST_MQD_WORD])
			continue;
		++*found;
		if (slot->xcc)
			continue;
		json_object *first = GET(want, "hqd_xcc0");

		EXPECT(first, "pipe", slot->pipe);
		EXPECT(first, "queue", slot->queue);
		EXPECT(first, "vmid", words[3] & 15);
		EXPECT(first, "rptr", words[10]);
		EXPECT(first, "wptr", words[54]);
		EXPECT(first, "pending_dwords", (words[54] - words[10]) % (2U << (words[17] & 63)));
	}
}

static void check_queue(json_object *want, const struct mqds_queue *queue, const struct hqds *hqds)
{
	size_t found = 0;

	EXPECT(want, "blocks", queue->copies);
	EXPECT(want, "dwords_per_block", queue->word_count);
	if (!GET(want, "hqd_slots"))
		return;
	for_each(node, hqds->nodes, hqds->count)
		if (node->gpu_id == queue->gpu_id)
			check_slots_of(want, queue, node, &found);
	EXPECT(want, "hqd_slots", found);
}

static void check_sample(const char *sample, json_object *want)
{
	struct mqds mqds;
	struct rls rls;
	struct hqds hqds;

	mqds_begin(&mqds);
	rls_begin(&rls);
	hqds_begin(&hqds);
	parse_sample_file(&mqds.dump, sample, "mqds");
	parse_sample_file(&rls.dump, sample, "rls");
	parse_sample_file(&hqds.dump, sample, "hqds");
	if (GET(want, "rls"))
		check_rls(GET(want, "rls"), &rls);
	if (GET(want, "hqds"))
		check_hqds(GET(want, "hqds"), &hqds);
	EXPECT(GET(want, "mqds"), "process_count", mqds.count);
	for_each(process, mqds.processes, mqds.count) {
		json_object *wanted =
			AT(GET(GET(want, "mqds"), "processes"), (size_t)(process - mqds.processes));

		EXPECT(wanted, "pid", process->pid);
		EXPECT(wanted, "pasid", process->pasid);
		assert_int_equal(process->queue_count, LENGTH(GET(wanted, "queues")));
		for (size_t i = 0; i < process->queue_count; i++)
			check_queue(AT(GET(wanted, "queues"), i), &process->queues[i], &hqds);
	}
	mqds_free(&mqds);
	rls_free(&rls);
	hqds_free(&hqds);
}

TEST(every_dump_gives_its_values)
{
	size_t checked = 0;

	if (access(SAMPLES, F_OK) != 0) {
		if (text_equal(getenv("CI"), "true"))
			fail_msg("CI=true, but there is no " SAMPLES);
		print_message("NOT CHECKED AGAINST REAL CAPTURES: there is no " SAMPLES "\n");
		skip();
	}
	json_object *expected = json_object_from_file(SAMPLES "/expected.json");
	json_object_iter each;

	assert_non_null(expected);
	json_object_object_foreachC(expected, each)
	{
		if (text_after(each.key, "debugfs/")) {
			check_sample(each.key, each.val);
			checked++;
		}
	}
	assert_true(checked > 0);
	json_object_put(expected);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_dump_gives_its_values) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
