#include "latency/verdict/verdict_events.h"

#include <stdlib.h>

#include "qos/memory.h"
#include "snapshot/events.h"

/* What has been said about one hold. */
struct announced_hold {
	struct verdict verdict; /* only `pid` and `time_ms` are set */
	bool said_helped, said_ended;
};

struct verdict_events {
	struct source source;
	struct events *events;
	struct announced_hold *holds; /* one for each verdict of the last draft */
	size_t hold_count;
};

/* What a verdict says when we first see it is another program's news, and is not repeated. */
static struct announced_hold find_announced_hold(const struct verdict_events *self,
						 const struct verdict *verdict)
{
	for (size_t i = self->hold_count; i-- > 0;)
		if (verdict_is_on_same_hold(&self->holds[i].verdict, verdict))
			return self->holds[i];
	return (struct announced_hold){
		.verdict = { .pid = verdict->pid, .time_ms = verdict->time_ms },
		.said_helped = verdict->outcome == VERDICT_HELPED,
		.said_ended = verdict->ended,
	};
}

static void announce_verdicts(struct source *source, struct snapshot *draft,
			      const struct sample_request *request)
{
	struct verdict_events *self = CONTAINER_OF(source, struct verdict_events, source);
	struct announced_hold *holds = memory_alloc(draft->verdict_count, sizeof(*holds));

	(void)request;
	for (size_t i = 0; i < draft->verdict_count; i++) {
		const struct verdict *verdict = &draft->verdicts[i];
		struct announced_hold said = find_announced_hold(self, verdict);
		bool helped = verdict->outcome == VERDICT_HELPED;
		bool is_news = verdict->ended ? !said.said_ended : helped && !said.said_helped;

		if (is_news && verdict->outcome != VERDICT_NO_SERVICE)
			events_add(self->events, EVENT_INFO, EVENT_VERDICT, verdict->pid, "%s%s",
				   verdict->ended ? "" : "so far, ", verdict->text);
		said.said_helped |= helped;
		said.said_ended |= verdict->ended;
		holds[i] = said;
	}
	free(self->holds);
	self->holds = holds;
	self->hold_count = draft->verdict_count;
}

static void close_source(struct source *source)
{
	struct verdict_events *self = CONTAINER_OF(source, struct verdict_events, source);

	free(self->holds);
	free(self);
}

struct source *verdict_events_source_open(struct events *events)
{
	struct verdict_events *self = memory_alloc(1, sizeof(*self));

	*self = (struct verdict_events){ .source = { announce_verdicts, close_source },
					 .events = events };
	return &self->source;
}
