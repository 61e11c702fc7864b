#include "node/work/work_queue.h"

#include <inttypes.h>

#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"

/* A signal's handle is the address of an amd_signal_t, which has the value at this offset. */
#define SIGNAL_VALUE_OFFSET 8
/* One barrier's search reads this many packets at most, which fill one of HIP's rings. */
#define MOST_SEARCHED_PACKETS 16384

static const char *get_conjunction(const struct packet *barrier)
{
	return barrier->barrier.needs_only_one ? " or " : " and ";
}

/* Most barriers pass before they could be explained, so at first the signals are only listed. */
static void list_signals(struct head_record *record)
{
	const struct packet *packet = &record->head.packet;

	for_each(signal, packet->barrier.signals, PACKET_MOST_SIGNALS)
		if (*signal)
			text_append(record->waits_for, sizeof(record->waits_for),
				    "%ssignal 0x%" PRIx64,
				    record->waits_for[0] ? get_conjunction(packet) : "", *signal);
}

void work_queue_read(struct work_queue *queue, struct job_memory *memory, int64_t now_ns)
{
	struct head_record *record = &queue->record;
	struct ring_head head;

	ring_read_head(memory, &queue->plan.ring, &head);
	/* An index never comes round again, so the same one means that the head has stayed. */
	if (head.state == HEAD_FOUND && record->head.state == HEAD_FOUND &&
	    head.index == record->head.index && head.packet.type == record->head.packet.type) {
		record->head = head;
	} else {
		*record = (struct head_record){ .head = head, .since_ns = now_ns };
		if (head.state == HEAD_FOUND && head.packet.type == PACKET_BARRIER)
			list_signals(record);
	}
	record->read_ns = now_ns;
}

bool work_queue_has_demand(const struct work_queue *queue)
{
	const struct ring_head *head = &queue->record.head;

	return queue->plan.may_run &&
	       (head->state == HEAD_UNSEEN ||
		(head->state == HEAD_FOUND && head->packet.type != PACKET_BARRIER));
}

struct barrier_search {
	const struct work_queue *waiter, *queues;
	size_t count, packets_left;
	struct job_memory *memory;
};

static struct opt_int find_completing_queue(struct barrier_search *search, uint64_t signal)
{
	for_each(other, search->queues, search->count)
		if (other != search->waiter && other->plan.id.known &&
		    ring_completes_signal(search->memory, &other->record.head, signal,
					  &search->packets_left))
			return other->plan.id;
	return (struct opt_int){ 0 };
}

void work_queue_explain_barrier(struct work_queue *queue, const struct work_queue *queues,
				size_t count, struct job_memory *memory)
{
	struct barrier_search search = { queue, queues, count, MOST_SEARCHED_PACKETS, memory };
	struct head_record *record = &queue->record;
	const struct packet *packet = &record->head.packet;
	const char *conjunction = get_conjunction(packet);
	struct strbuf text = { 0 };

	record->waits_for_queue = (struct opt_int){ 0 };
	for_each(signal, packet->barrier.signals, PACKET_MOST_SIGNALS) {
		int64_t value = 0;
		bool is_read = *signal && job_memory_read(memory, *signal + SIGNAL_VALUE_OFFSET,
							  &value, sizeof(value));

		if (!*signal || (is_read && packet_barrier_accepts(packet, value)))
			continue;
		struct opt_int id = find_completing_queue(&search, *signal);

		if (id.known)
			strbuf_append_item(&text, conjunction, "queue %" PRId64, id.value);
		else if (is_read)
			strbuf_append_item(&text, conjunction,
					   "signal 0x%" PRIx64 " (now %" PRId64 ")", *signal,
					   value);
		else
			strbuf_append_item(&text, conjunction, "signal 0x%" PRIx64, *signal);
		if (!record->waits_for_queue.known)
			record->waits_for_queue = id;
	}
	text_format(record->waits_for, sizeof(record->waits_for), "%s",
		    text.text[0] ? text.text : "no signal");
	record->explained_ns = record->read_ns;
}
