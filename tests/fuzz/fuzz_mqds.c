/* Fuzzes the parser of KFD's `mqds` file, and decodes each MQD that it finds in every layout. */
#include "fuzz.h"
#include "node/kfd/mqd_decode.h"
#include "node/kfd/mqds_parse.h"
#include "qos/memory.h"

static void decode_in_every_layout(const struct mqds_queue *queue)
{
	for (enum mqd_layout layout = MQD_V9; layout <= MQD_FOREIGN; layout++) {
		struct decoded_mqd descriptor = {
			.words = queue->words,
			.word_count = queue->word_count,
			.copies = queue->copies,
		};

		mqd_decode(&descriptor, queue->type, layout);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct mqds mqds;

	mqds_begin(&mqds);
	fuzz_feed(&mqds.dump.lines, bytes, size);
	hexdump_end(&mqds.dump);
	fuzz_check_clean(mqds.dump.problem);
	for_each(process, mqds.processes, mqds.count)
		for_each(queue, process->queues, process->queue_count)
			decode_in_every_layout(queue);
	mqds_free(&mqds);
	return 0;
}
