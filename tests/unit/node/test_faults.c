/* Tests which lines of the kernel's log become which events. The wordings are the driver's own. */
#include <stdio.h>

#include "node/faults/fault_events.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "snapshot/draft.h"
#include "support/unit.h"

#define CARD_0 "amdgpu 0000:0a:00.0: "
#define CARD_1 "amdgpu 0000:0b:00.0: "
#define FAULT "[gfxhub0] no-retry page fault (src_id:0 ring:24 vmid:3 pasid:32769"
#define PAGE "  in page starting at address 0x00007f0000001000 from IH client 0x1b (UTCL2)"
#define HAD_A_FAULT                                                                                \
	" had a memory fault on GPU 0: it used the page at 0x7f0000001000, which is not mapped "   \
	"for that access"

static struct gpu gpus[] = {
	{ .index = 0, .gpu_id = { true, 10 }, .pci = "0000:0a:00.0" },
	{ .index = 1, .gpu_id = { true, 11 }, .pci = "0000:0b:00.0" },
	{ .index = 2, .gpu_id = { true, 12 }, .pci = "0000:0b:00.0" },
};
static struct queue queue = { .gpu_id = { true, 12 } };
static struct process process = { { 7, 1 }, .name = "train", .queues = &queue, .queue_count = 1 };
static const struct snapshot node = {
	.gpus = gpus, .gpu_count = 3, .processes = &process, .process_count = 1
};
static struct fault_events faults;
static int64_t now_ns;

static void add_record(int priority, const char *message)
{
	char record[512];

	snprintf(record, sizeof(record), "%d,41,1200,-;%s\n SUBSYSTEM=pci\n", priority, message);
	struct driver_line line = driver_log_parse(record);

	fault_events_add_line(&faults, &line, &node, now_ns);
}

/* Logs the messages, and returns a line of "KIND PID: TEXT" for each event, joined by "|". */
static const char *log_messages(const char *const *messages)
{
	static struct strbuf all;
	struct snapshot *draft = draft_new();

	for (; *messages; messages++)
		add_record(3, *messages);
	events_move_to(faults.events, draft);
	strbuf_clear(&all);
	for_each(event, draft->events, draft->event_count)
		strbuf_append_item(&all, "|", "%s %d: %s", event->kind, (int)event->pid.value,
				   event->text);
	snapshot_release(draft);
	return all.text;
}
#define LOG(...) log_messages((const char *const[]){ __VA_ARGS__, NULL })

static int set_up(void **state)
{
	(void)state;
	faults = (struct fault_events){ .events = events_new(&system_clock, NULL, NULL) };
	now_ns = NS_PER_S;
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	events_free(faults.events);
	return 0;
}

TEST(a_fault_is_understood_in_each_drivers_wording)
{
	assert_string_equal(
		LOG(CARD_0 FAULT ", for process a b pid 1 thread c pid 9)", CARD_0 PAGE),
		"memory-fault 1: 1 a b" HAD_A_FAULT);
	assert_string_equal(LOG(CARD_0 "amdgpu: " FAULT ")",
				CARD_0 "amdgpu:  for process a pid 2 thread c pid 9)",
				CARD_0 "amdgpu: " PAGE),
			    "memory-fault 2: 2 a" HAD_A_FAULT);
	assert_string_equal(LOG(CARD_0
				"amdgpu: [gfxhub] page fault (src_id:0 ring:24 vmid:8 pasid:5)",
				CARD_0 "amdgpu:  in process a pid 3 thread c pid 9)", CARD_0 PAGE),
			    "memory-fault 3: 3 a" HAD_A_FAULT);
	assert_string_equal(
		LOG(CARD_0 FAULT ")", CARD_0 " Process a pid 4 thread c pid 9", CARD_0 PAGE),
		"memory-fault 4: 4 a" HAD_A_FAULT);
	assert_string_equal(LOG(CARD_0 FAULT ")", CARD_0 PAGE),
			    "memory-fault 0: an unknown process" HAD_A_FAULT);
}

TEST(the_faults_of_two_cards_may_be_interleaved)
{
	assert_string_equal(
		LOG(CARD_0 FAULT ")", CARD_1 FAULT ")", CARD_0 " Process a pid 1 thread a pid 1",
		    CARD_1 " Process b pid 2 thread b pid 2",
		    CARD_1 "  in page starting at address 0x0000000000000000 from client 10",
		    CARD_0 PAGE),
		"memory-fault 2: 2 b had a memory fault on the card of GPUs 1-2: it used a null "
		"pointer (page 0x0)|memory-fault 1: 1 a" HAD_A_FAULT);
}

TEST(a_process_that_keeps_faulting_is_reported_sparingly)
{
	const char *const fault[] = { CARD_0 FAULT ")", CARD_0 " Process a pid 1 thread a pid 1",
				      CARD_0 PAGE, NULL };

	assert_string_not_equal(log_messages(fault), "");
	now_ns += FAULT_QUIET_NS - 1;
	assert_string_equal(log_messages(fault), "");
	now_ns++;
	assert_string_not_equal(log_messages(fault), "");
}

TEST(a_name_can_neither_blame_another_process_nor_forge_a_line)
{
	assert_string_equal(LOG(CARD_0 FAULT ")",
				CARD_0 " Process a pid 1 thread pid 5 thread a pid 5", CARD_0 PAGE),
			    "memory-fault 0: an unknown process" HAD_A_FAULT);
	assert_string_equal(LOG(CARD_0 " Process GPU reset(1) pid 5 thread GPU reset begin! pid 5",
				"usb 1-1: amdgpu: GPU reset begin!"),
			    "");
	add_record(11, CARD_0 "GPU reset begin!");
	assert_string_equal(LOG(CARD_0 PAGE), "");
}

TEST(a_reset_takes_its_cause_from_its_own_line_or_a_recent_one)
{
	assert_string_equal(
		LOG(CARD_1 "GPU reset begin!. Source:  5", CARD_1 "GPU reset(1) succeeded!"),
		"gpu-reset 0: the card of GPUs 1-2 is being reset: someone asked for it|"
		"lost-to-reset 7: 7 train lost its work when the card of GPUs 1-2 was "
		"reset: someone asked for it|"
		"gpu-reset-done 0: the card of GPUs 1-2 works again after its reset");
	assert_string_equal(
		LOG("amdgpu: qcm fence wait loop timeout expired", CARD_0 "GPU reset begin!"),
		"gpu-reset 0: GPU 0 is being reset: its queues could not be preempted");
	assert_string_equal(
		LOG(CARD_0 "ring gfx_0.0.0 timeout, signaled seq=5, emitted seq=7",
		    CARD_0 "Process information: process Xorg pid 8 thread Xorg:cs0 pid 9",
		    CARD_0 "GPU reset begin!"),
		"gpu-reset 0: GPU 0 is being reset: a graphics or video job timed out, in 8 Xorg");
	assert_string_equal(
		LOG(CARD_0
		    "amdgpu: {3}uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!",
		    CARD_0 "GPU reset begin!", CARD_0 "GPU reset(2) failed"),
		"gpu-reset 0: GPU 0 is being reset: the hardware reported an uncorrectable error|"
		"gpu-reset-failed 0: the reset of GPU 0 failed; drain the node and reboot it");
}

TEST(a_trouble_that_is_old_used_or_another_cards_is_no_cause)
{
	const char *unexplained = "gpu-reset 0: GPU 0 is being reset: the driver gave no cause "
				  "that we know; see dmesg";

	assert_string_equal(
		LOG(CARD_1 "MES might be in unrecoverable state", CARD_0 "GPU reset begin!"),
		unexplained);
	LOG(CARD_0 "MES might be in unrecoverable state", CARD_0 "GPU reset begin!");
	assert_string_equal(LOG(CARD_0 "GPU reset begin!. Source:  99"), unexplained);
	LOG(CARD_0 "MES might be in unrecoverable state");
	now_ns += FAULT_CAUSE_NS;
	assert_string_equal(LOG(CARD_0 "GPU reset begin!"), unexplained);
}

TEST(a_reset_of_one_process_s_queues_names_it)
{
	assert_string_equal(
		LOG(CARD_0 "amdgpu: Queues reset on process a tid 5 thread b pid 6"),
		"queues-reset 5: 5 a lost its work when the driver reset its hung queues "
		"on GPU 0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(a_fault_is_understood_in_each_drivers_wording),
		WITH_FIXTURE(the_faults_of_two_cards_may_be_interleaved),
		WITH_FIXTURE(a_process_that_keeps_faulting_is_reported_sparingly),
		WITH_FIXTURE(a_name_can_neither_blame_another_process_nor_forge_a_line),
		WITH_FIXTURE(a_reset_takes_its_cause_from_its_own_line_or_a_recent_one),
		WITH_FIXTURE(a_trouble_that_is_old_used_or_another_cards_is_no_cause),
		WITH_FIXTURE(a_reset_of_one_process_s_queues_names_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
