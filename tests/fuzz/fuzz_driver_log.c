/* Fuzzes the reading of the kernel's log. Each line of the input is one record of /dev/kmsg. */
#include "fuzz.h"
#include "node/faults/fault_events.h"
#include "qos/memory.h"
#include "snapshot/draft.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct fault_events faults = { .events = events_new(&system_clock, NULL, NULL) };
	struct snapshot *draft = draft_new();
	char *text = fuzz_copy(bytes, size);

	for (char *rest = text, *record; (record = strsep(&rest, "\n"));) {
		struct driver_line line = driver_log_parse(record);

		fault_events_add_line(&faults, &line, draft, 0);
	}
	events_move_to(faults.events, draft);
	for_each(event, draft->events, draft->event_count)
		fuzz_check_clean(event->text);
	snapshot_release(draft);
	events_free(faults.events);
	free(text);
	return 0;
}
