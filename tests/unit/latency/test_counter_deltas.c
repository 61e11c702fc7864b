/* Tests how successive metrics pages are parsed and turned into latencies. */
#include "support/unit.h"

#include <math.h>

#include "latency/scrape/counter_deltas.h"
#include "qos/memory.h"

/* What is remembered of one server, and what its last page gave. */
struct scraped_server {
	struct known_metrics *known;
	struct counter_deltas deltas;
	struct scraped_page facts;
	struct latency_stats stats[METRIC_COUNT];
	double reach_ms[METRIC_COUNT];
};

static struct scraped_server server_open(char *spec)
{
	struct error error;
	struct scraped_server server = {
		.known = known_metrics_new(&(struct text_list){ &spec, spec != NULL }, &error)
	};

	assert_non_null(server.known);
	return server;
}

static void server_close(struct scraped_server *server)
{
	counter_deltas_clear(&server->deltas);
	known_metrics_free(server->known);
}

static bool read_in_pieces(struct scraped_server *server, const char *text, size_t length,
			   size_t piece)
{
	char *bytes = memcpy(memory_alloc(length + 1, 1), text, length);
	struct metric_increase increases[METRIC_COUNT];
	struct page_parser page;
	struct error error;

	page_parser_start(&page, server->known);
	for (size_t at = 0; at < length; at += piece)
		assert_true(page_parser_feed(&page, bytes + at, MIN(piece, length - at), &error));
	bool is_page = page_parser_finish(&page, &error);

	counter_deltas_update(&server->deltas, &page, &server->facts, increases);
	for (size_t i = 0; i < METRIC_COUNT; i++) {
		server->stats[i] = histogram_stats(&increases[i].histogram);
		server->reach_ms[i] = increases[i].reach_ms;
		histogram_clear(&increases[i].histogram);
	}
	page_parser_release(&page);
	free(bytes);
	return is_page;
}

static void expect_increase(struct scraped_server *server, const char *text, enum metric metric,
			    int64_t count, double mean_ms)
{
	assert_true(read_in_pieces(server, text, strlen(text), 7));
	assert_int_equal(server->stats[metric].count, count);
	assert_true(!count || fabs(server->stats[metric].mean_ms.value - mean_ms) < 1e-9);
}

TEST(each_label_set_is_subtracted_separately)
{
	struct scraped_server server = server_open("rpc_ms");

	expect_increase(&server,
			"rpc_ms_sum{a=\"1\",b=\"2\"} 10\nrpc_ms_count{b=\"2\",a=\"1\"} 1\n"
			"rpc_ms_sum 90\nrpc_ms_count{a=\"\"} 3\n",
			METRIC_REQUEST, 4, 25);
	/* One is reset while the other grows by more than that lost. */
	expect_increase(&server,
			"rpc_ms_sum{a=\"1\",b=\"2\"} 110\nrpc_ms_count{a=\"1\",b=\"2\"} 11\n"
			"rpc_ms_sum 1\nrpc_ms_count 1\n",
			METRIC_REQUEST, 10, 10);
	assert_true(server.facts.was_reset);
	expect_increase(&server, "rpc_ms_sum 4\nrpc_ms_count 2\n", METRIC_REQUEST, 1, 3);
	expect_increase(&server,
			"rpc_ms_sum{a=\"1\",b=\"2\"} 115\nrpc_ms_count{a=\"1\",b=\"2\"} 12\n",
			METRIC_REQUEST, 1, 5);
	server_close(&server);
}

TEST(a_sum_ahead_of_its_count_is_not_lost)
{
	struct scraped_server server = server_open("ttft_us:took/done");

	expect_increase(&server, "# saved with CR\rtook 1000\rdone 1\r", METRIC_TTFT, 1, 1);
	expect_increase(&server, "took 4000\ndone 1\n", METRIC_TTFT, 0, 0);
	expect_increase(&server, "took 9000\n", METRIC_TTFT, 0, 0);
	expect_increase(&server, "took 9000\ndone 3\n", METRIC_TTFT, 2, 4);
	server_close(&server);
}

#define OLD_NAME "vllm:time_per_output_token_seconds"
#define NEW_NAME "vllm_inter_token_latency_seconds"

TEST(old_and_new_names_are_not_added)
{
	struct scraped_server server = server_open(NULL);

	expect_increase(&server, OLD_NAME "_sum 1\n" OLD_NAME "_count 4\n", METRIC_TPOT, 4, 250);
	expect_increase(&server,
			OLD_NAME "_sum 2\n" OLD_NAME "_count 6\n" NEW_NAME "_sum 1\n" NEW_NAME
				 "_count 2\n",
			METRIC_TPOT, 2, 500);
	assert_contains(server.facts.metrics[METRIC_TPOT].family, "inter_token");
	server_close(&server);
}

static const char tgi_page[] =
	"# TYPE tgi_request_duration histogram\n"
	"tgi_request_duration_bucket{le=\"+Inf\",m=\"a\\\"}\"} 4 123 # {t=\"1\"} 1\n"
	"tgi_request_duration_bucket{m=\"a\\\"}\",le=\"2\"} 4\n"
	"tgi_request_duration_bucket { le = \"1\" , m=\"a\\\"}\", } 2e0\r\n"
	"tgi_request_duration_sum{m=\"a\\\"}\"} 4\n"
	"tgi_request_mean_time_per_token_duration_sum 0.04\n"
	"tgi_request_mean_time_per_token_duration_count 4\n"
	"tgi_queue_size 2\ntgi_batch_current_size 1";

TEST(a_mean_per_request_reaches_back_as_far_as_its_request)
{
	struct scraped_server server = server_open(NULL);

	expect_increase(&server, tgi_page, METRIC_REQUEST, 4, 1000);
	assert_true(server.stats[METRIC_REQUEST].p99_ms.value == 1980);
	assert_true(server.reach_ms[METRIC_TPOT] == 2000);
	assert_int_equal(server.facts.in_flight.value, 3);
	assert_string_equal(server.facts.remark, "");
	server_close(&server);
}

TEST(doubtful_pages_get_a_remark)
{
	static const struct {
		char *spec;
		const char *page, *remark;
	} cases[] = {
		{ "typo", tgi_page, "no histogram, summary or pair typo" },
		{ "rpc_sum", "rpc_sum 1\nrpc_count 1\n", "taken to be in seconds" },
		{ "rpc_s", "rpc_s_sum 1,5\nrpc_s_count 1\n", "line 1: its value" },
		{ "rpc_s", "rpc_s_sum 1\nrpc_s_count -1\n", "line 2: its count" },
		{ "rpc_s", "rpc_s_count 1\nrpc_s_bucket{le=\"0,5\"} 1\n", "line 2: its le" },
	};

	for_each(one, cases, ARRAY_SIZE(cases)) {
		struct scraped_server server = server_open(one->spec);

		assert_true(read_in_pieces(&server, one->page, strlen(one->page), 3));
		assert_contains(server.facts.remark, one->remark);
		server_close(&server);
	}
}

TEST(damaged_pages_give_no_impossible_figures)
{
	static const char alphabet[] = "0123456789-e.{}\",=\\\n #";
	unsigned short seed[3] = { 5, 5, 5 };
	struct scraped_server server = server_open(NULL);

	for (int round = 0; round < 5000; round++) {
		char text[sizeof(tgi_page)];

		memcpy(text, tgi_page, sizeof(text));
		for (long edits = nrand48(seed) % 6; edits; edits--)
			text[(size_t)nrand48(seed) % sizeof(text)] =
				alphabet[(size_t)nrand48(seed) % sizeof(alphabet)];
		read_in_pieces(&server, text, sizeof(text) - 1, 1 + (size_t)nrand48(seed) % 99);
		for_each(stats, server.stats, METRIC_COUNT)
			assert_true(stats->count >= 0 &&
				    (!stats->mean_ms.known || stats->mean_ms.value >= 0));
	}
	server_close(&server);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_label_set_is_subtracted_separately),
		cmocka_unit_test(a_sum_ahead_of_its_count_is_not_lost),
		cmocka_unit_test(old_and_new_names_are_not_added),
		cmocka_unit_test(a_mean_per_request_reaches_back_as_far_as_its_request),
		cmocka_unit_test(doubtful_pages_get_a_remark),
		cmocka_unit_test(damaged_pages_give_no_impossible_figures),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
