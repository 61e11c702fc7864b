#include "node/faults/fault_events.h"

#include <inttypes.h>

#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"

#define PAGE_BYTES 4096

/* Returns NULL if there are more cards than a node can have. */
static struct card_log *find_card(struct fault_events *faults, const char *pci)
{
	if (!*pci)
		return faults->cards;
	for_each(card, faults->cards + 1, ARRAY_SIZE(faults->cards) - 1) {
		if (!card->pci[0])
			text_format(card->pci, sizeof(card->pci), "%s", pci);
		if (text_equal(card->pci, pci))
			return card;
	}
	return NULL;
}

/* The log names cards, so on a partitioned one we cannot tell which GPU is meant. */
static struct strbuf name_card(const struct snapshot *snapshot, const char *pci)
{
	const struct gpu *first = NULL, *last = NULL;

	for_each(gpu, snapshot->gpus, snapshot->gpu_count) {
		if (text_equal(gpu->pci, pci)) {
			first = first ?: gpu;
			last = gpu;
		}
	}
	if (!first)
		return *pci ? strbuf_format("card %s", pci) : strbuf_format("a GPU");
	if (first == last)
		return strbuf_format("GPU %d", first->index);
	return strbuf_format("the card of GPUs %d-%d", first->index, last->index);
}

static struct strbuf name_process(const struct logged_process *process)
{
	return process->pid ? strbuf_format("%d %s", process->pid, process->name)
			    : strbuf_format("an unknown process");
}

static void report_fault(struct events *events, struct card_log *card, uint64_t address,
			 const struct snapshot *before, int64_t now_ns)
{
	if (card->faulter.pid == card->quiet_pid && now_ns < card->quiet_until_ns)
		return;
	card->quiet_pid = card->faulter.pid;
	card->quiet_until_ns = now_ns + FAULT_QUIET_NS;
	events_add(events, EVENT_WARNING, "memory-fault", card->faulter.pid,
		   "%s had a memory fault on %s: it used %s0x%" PRIx64 "%s",
		   name_process(&card->faulter).text, name_card(before, card->pci).text,
		   address < PAGE_BYTES ? "a null pointer (page " : "the page at ", address,
		   address < PAGE_BYTES ? ")" : ", which is not mapped for that access");
}

static bool has_queue_on_card(const struct snapshot *snapshot, const struct process *process,
			      const char *pci)
{
	for_each(queue, process->queues, process->queue_count) {
		const struct gpu *gpu = snapshot_gpu(snapshot, queue->gpu_id);

		if (gpu && text_equal(gpu->pci, pci))
			return true;
	}
	return false;
}

/* Uses up the trouble that came before a reset, so that it is not blamed for the next one too. */
static struct strbuf consume_reset_cause(struct fault_events *faults, struct card_log *card,
					 const char *stated_cause, int64_t now_ns)
{
	struct card_log *log = card->trouble ? card : faults->cards;
	const char *trouble = now_ns - log->trouble_ns < FAULT_CAUSE_NS ? log->trouble : NULL;
	const char *cause = stated_cause ?: trouble;

	log->trouble = NULL;
	if (!cause)
		return strbuf_format("the driver gave no cause that we know; see dmesg");
	if (text_equal(cause, trouble) && log->culprit.pid)
		return strbuf_format("%s, in %s", cause, name_process(&log->culprit).text);
	return strbuf_format("%s", cause);
}

static void report_reset(struct events *events, const struct card_log *card, const char *cause,
			 const struct snapshot *before)
{
	struct strbuf name = name_card(before, card->pci);

	events_add(events, EVENT_ERROR, "gpu-reset", 0, "%s is being reset: %s", name.text, cause);
	for_each(process, before->processes, before->process_count)
		if (has_queue_on_card(before, process, card->pci))
			events_add(events, EVENT_WARNING, "lost-to-reset", process->id.pid,
				   "%d %s lost its work when %s was reset: %s", process->id.pid,
				   process->name ?: "?", name.text, cause);
}

void fault_events_add_line(struct fault_events *faults, const struct driver_line *line,
			   const struct snapshot *before, int64_t now_ns)
{
	struct card_log *card = line->kind ? find_card(faults, line->pci) : NULL;
	struct events *events = faults->events;

	if (!card)
		return;
	enum driver_line_kind begun = card->begun;

	card->begun = line->kind;
	switch (line->kind) {
	case DRIVER_LINE_FAULT:
		card->faulter = line->process;
		break;
	case DRIVER_LINE_PROCESS:
		if (begun == DRIVER_LINE_FAULT)
			card->faulter = line->process;
		else if (begun == DRIVER_LINE_TROUBLE)
			card->culprit = line->process;
		card->begun = begun;
		break;
	case DRIVER_LINE_FAULT_ADDRESS:
		if (begun == DRIVER_LINE_FAULT)
			report_fault(events, card, line->address, before, now_ns);
		break;
	case DRIVER_LINE_TROUBLE:
		card->trouble = line->cause;
		card->trouble_ns = now_ns;
		card->culprit = (struct logged_process){ 0 };
		break;
	case DRIVER_LINE_QUEUES_RESET:
		events_add(events, EVENT_WARNING, "queues-reset", line->process.pid,
			   "%s lost its work when the driver reset its hung queues on %s",
			   name_process(&line->process).text, name_card(before, card->pci).text);
		break;
	case DRIVER_LINE_RESET_BEGAN:
		report_reset(events, card,
			     consume_reset_cause(faults, card, line->cause, now_ns).text, before);
		break;
	case DRIVER_LINE_RESET_SUCCEEDED:
		events_add(events, EVENT_INFO, "gpu-reset-done", 0,
			   "%s works again after its reset", name_card(before, card->pci).text);
		break;
	case DRIVER_LINE_RESET_FAILED:
		events_add(events, EVENT_ERROR, "gpu-reset-failed", 0,
			   "the reset of %s failed; drain the node and reboot it",
			   name_card(before, card->pci).text);
		break;
	case DRIVER_LINE_OTHER:
		break;
	}
}
