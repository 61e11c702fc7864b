/*
 * Tests how services are found in a made-up snapshot: which processes belong together, what they
 * are called, and which sources and gate clients count for each.
 */
#include "control/services/services.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "support/unit.h"

#define NO_PARENT 0

static const struct input_name inputs[] = { { "a", "a" }, { "b", "b" }, { "log", "log" } };
static struct snapshot *node, *peers;
static struct services *services;

static void configure(struct service_settings *sections, size_t count)
{
	static char *slo[] = { "p99<1s" };
	struct settings settings = { .slo = { slo, 1 },
				     .services = sections,
				     .service_count = count };
	struct error error;

	services_set_config(services, service_config_new(&settings, -1, &error));
}

static int set_up(void **state)
{
	static struct gpu gpus[] = { { .gpu_id = { true, 5 } }, { .gpu_id = { true, 6 } } };

	(void)state;
	node = draft_new();
	peers = draft_new();
	node->gpus = gpus;
	node->gpu_count = ARRAY_SIZE(gpus);
	services = services_new(NULL);
	configure(NULL, 0);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	services_free(services);
	snapshot_release(peers);
	snapshot_release(node);
	return 0;
}

/* The process is online. Add the processes in the order of their pids. */
static struct process *add_process(pid_t pid, const char *name, size_t gpu, pid_t parent)
{
	static struct queue queues[] = { { .gpu_id = { true, 5 } }, { .gpu_id = { true, 6 } } };
	struct process *process = ARENA_PUSH(node->arena, node->processes, node->process_count);

	*process = (struct process){ .id = { pid, pid },
				     .name = name,
				     .role = ROLE_ONLINE,
				     .queues = &queues[gpu],
				     .queue_count = 1 };
	if (parent)
		ARENA_PUSH(node->arena, process->ancestors, process->ancestor_count)->id =
			(struct process_id){ parent, parent };
	return process;
}

static void set_server(const char *source, pid_t pid)
{
	services_set_servers(services, source, &(struct process_id){ pid, pid }, 1);
}

static void add_gate_client(pid_t pid)
{
	ARENA_PUSH(peers->arena, peers->processes, peers->process_count)->id =
		(struct process_id){ pid, pid };
	services_offer_gate_peers(services, peers);
}

/* Finds the services with the first @input_count inputs. Each is written as "name pids sources". */
static void assert_services(size_t input_count, const char *expected)
{
	struct strbuf found = { 0 };

	services_find(services, inputs, input_count, node);
	for_each(service, node->services, node->service_count) {
		strbuf_append_item(&found, "; ", "%s", service->name);
		for_each(pid, service->pids, service->pid_count)
			strbuf_append_item(&found, " ", "%d", *pid);
		for_each(source, service->sources, service->source_count)
			strbuf_append_item(&found, " ", "%s", *source);
	}
	assert_string_equal(found.text, expected);
}

static bool is_listed_as_sharing(const struct service *service, int pid)
{
	for_each(listed, service->shares_with, service->shares_with_count)
		if (*listed == pid)
			return true;
	return false;
}

TEST(each_online_job_is_a_service_and_replicas_are_named_by_gpu)
{
	add_process(10, "vllm", 0, NO_PARENT);
	add_process(11, "vllm", 1, NO_PARENT);
	add_process(20, "tp", 0, NO_PARENT)->launcher_pid = known_int(19);
	add_process(21, "tp", 1, NO_PARENT)->launcher_pid = known_int(19);
	add_process(30, "train", 1, NO_PARENT)->role = ROLE_OFFLINE;
	assert_services(0, "vllm/gpu0 10; vllm/gpu1 11; tp 20 21");
	assert_int_equal(node->services[2].gpu_count, 2);
	assert_true(is_listed_as_sharing(&node->services[1], 30));
	assert_false(is_listed_as_sharing(&node->services[0], 30));
	assert_null(snapshot_process(node, 30)->service);
}

TEST(namesakes_on_one_gpu_are_named_by_pid)
{
	add_process(10, "a", 0, NO_PARENT);
	add_process(11, "a", 0, NO_PARENT);
	add_process(12, "a/gpu0/10", 1, NO_PARENT);
	assert_services(0, "a/gpu0/10/10 10; a/gpu0/11 11; a/gpu0/10/12 12");
}

TEST(a_source_without_a_process_counts_for_the_services_without_their_own)
{
	add_process(10, "engine", 0, 9);
	add_process(11, "engine", 1, 9);
	add_process(20, "embed", 0, NO_PARENT);
	add_process(30, "rerank", 1, NO_PARENT);
	set_server("a", 9);
	assert_services(2, "engine 10 11 a; embed 20 b; rerank 30 b");
}

TEST(the_only_service_has_every_source)
{
	add_process(10, "engine", 0, 9);
	set_server("a", 9);
	assert_services(3, "engine 10 a b log");
}

TEST(a_gate_client_hides_no_scraped_service)
{
	add_process(10, "scraped", 0, 9);
	add_process(20, "gated", 1, 19);
	set_server("a", 9);
	add_gate_client(19);
	assert_services(1, "scraped 10 a; gated 20 gate");
}

TEST(workers_that_each_report_to_the_gate_stay_apart_behind_one_url)
{
	add_process(10, "worker", 0, 9)->launcher_pid = known_int(9);
	add_process(11, "worker", 1, 9)->launcher_pid = known_int(9);
	set_server("a", 9);
	add_gate_client(10);
	add_gate_client(11);
	assert_services(1, "worker/gpu0 10 a gate:worker/gpu0; worker/gpu1 11 a gate:worker/gpu1");
}

TEST(the_other_ranks_join_the_only_one_that_reports_to_the_gate)
{
	add_process(10, "rank", 0, 9)->launcher_pid = known_int(9);
	add_process(11, "rank", 1, 9)->launcher_pid = known_int(9);
	add_gate_client(10);
	assert_services(0, "rank 10 11 gate");
}

TEST(a_section_claims_by_match_or_by_url_or_tunes_by_name)
{
	static char *chat[] = { "name:chat*" }, *absent[] = { "name:absent" }, *page[] = { "a" };
	static char *log[] = { "log" }, *slo[] = { "TTFT: p99 < 300ms" };
	struct service_settings sections[] = {
		{ "chat", .online = { chat, 1 }, .latency = { log, 1 }, .slo = { slo, 1 } },
		{ "paged", .latency = { page, 1 } },
		{ "embed", .governor = "Activity" },
		{ "down", .online = { absent, 1 } },
	};

	configure(sections, ARRAY_SIZE(sections));
	add_process(10, "chat-0", 0, NO_PARENT);
	add_process(11, "chat-1", 1, 9);
	add_process(20, "engine", 0, 9);
	add_process(30, "embed", 1, NO_PARENT);
	set_server("a", 9);
	assert_services(3, "chat 10 11 log; paged 20 a; embed 30 b; down");
	assert_string_equal(node->services[0].objectives[0], "ttft:p99<300ms");
	assert_contains(node->services[1].objectives[0], "request:p99<1");
	assert_string_equal(node->services[2].configured_policy, "activity");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(each_online_job_is_a_service_and_replicas_are_named_by_gpu),
		WITH_FIXTURE(namesakes_on_one_gpu_are_named_by_pid),
		WITH_FIXTURE(a_source_without_a_process_counts_for_the_services_without_their_own),
		WITH_FIXTURE(the_only_service_has_every_source),
		WITH_FIXTURE(a_gate_client_hides_no_scraped_service),
		WITH_FIXTURE(workers_that_each_report_to_the_gate_stay_apart_behind_one_url),
		WITH_FIXTURE(the_other_ranks_join_the_only_one_that_reports_to_the_gate),
		WITH_FIXTURE(a_section_claims_by_match_or_by_url_or_tunes_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
