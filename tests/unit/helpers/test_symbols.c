/* Tests the parts of gputop-qos-symbols: the search of a job's code objects, and the labels. */
#include "support/unit.h"

#include <link.h>

#include "helpers/symbols/kernel_symbols.h"
#include "helpers/symbols/label.h"
#include "qos/strbuf.h"
#include "support/fake_job.h"

#define LOAD(...) fake_job_load(&job, (const char *[]){ __VA_ARGS__, NULL })
#define POKE(address, type, value) fake_job_poke(&job, address, &(type){ value }, sizeof(type))
#define SEARCH(...)                                                                                \
	search((uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

static struct fake_job job;
static struct strbuf found;

static int set_up(void **state)
{
	(void)state;
	fake_job_init(&job);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	free(job.bytes);
	return 0;
}

static void note_symbol(void *context, const struct kernel_symbol *symbol)
{
	(void)context;
	strbuf_append_item(&found, " ", "%s", symbol->name);
}

static enum symbols_outcome search(const uint64_t *kernels, uint32_t count)
{
	struct symbols_request request = { 1, count, .runtimes = { FAKE_JOB_BASE } };

	memcpy(request.kernels, kernels, count * sizeof(*kernels));
	strbuf_clear(&found);
	job.reads = 0;
	return kernel_symbols_find(&job.reader, &request, note_symbol, NULL);
}

TEST(only_the_exact_address_of_a_descriptor_has_a_name)
{
	struct fake_object first = LOAD("a.kd", "variable", ".kd"), second = LOAD("b.kd", "c.kd");

	assert_int_equal(SEARCH(1, first.kernel, first.kernel + 1, first.kernel + 64,
				first.kernel + 128, second.kernel + 64, UINT64_MAX),
			 SYMBOLS_COMPLETE);
	assert_string_equal(found.text, "c a");
}

TEST(each_further_code_object_costs_one_read)
{
	struct fake_object first = LOAD("a.kd");

	SEARCH(first.kernel);
	size_t reads = job.reads;

	for (int i = 0; i < 2000; i++)
		LOAD("b.kd");
	assert_int_equal(SEARCH(first.kernel), SYMBOLS_COMPLETE);
	assert_int_equal(job.reads, reads + 2000);
}

TEST(a_list_with_a_cycle_ends_and_still_names_what_it_reached)
{
	struct fake_object first = LOAD("a.kd"), second = LOAD("b.kd"), third = LOAD("c.kd");

	POKE(second.link + offsetof(struct link_map, l_next), uint64_t, first.link);
	assert_int_equal(SEARCH(second.kernel), SYMBOLS_COMPLETE);
	assert_int_equal(SEARCH(second.kernel, third.kernel), SYMBOLS_TORN_LIST);
	assert_string_equal(found.text, "b");
}

TEST(a_miss_while_the_list_is_being_changed_is_not_final)
{
	struct fake_object object = LOAD("a.kd");

	POKE(job.r_debug + offsetof(struct r_debug, r_state), int, RT_ADD);
	assert_int_equal(SEARCH(object.kernel + 8), SYMBOLS_TORN_LIST);
}

TEST(a_list_past_the_limit_is_cut_off)
{
	struct fake_object first = LOAD("a.kd"), last = first;

	for (int i = 0; i < SYMBOLS_MOST_CODE_OBJECTS; i++)
		last = LOAD("b.kd");
	assert_int_equal(SEARCH(first.kernel, last.kernel), SYMBOLS_LONG_LIST);
	assert_string_equal(found.text, "a");
}

TEST(a_damaged_object_does_not_hide_the_others)
{
	struct fake_object huge = LOAD("a.kd"), good = LOAD("b.kd"), unended = LOAD("c.kd");

	POKE(huge.hash_table + 4, uint32_t, UINT32_MAX);
	POKE(unended.names + sizeof("c.kd"), char, 'x');
	assert_int_equal(SEARCH(huge.kernel, good.kernel, unended.kernel), SYMBOLS_BAD_OBJECT);
	assert_string_equal(found.text, "b");
}

TEST(a_library_that_is_not_the_runtime_has_no_list)
{
	POKE(FAKE_JOB_BASE, char, 0);
	assert_int_equal(SEARCH(1), SYMBOLS_NO_LIST);
}

TEST(labels)
{
	static const char *const cases[][2] = {
		{ "ncclDevKernel_Generic(ncclDevKernelArgsStorage<4096ul>)",
		  "ncclDevKernel_Generic" },
		{ "void gemm<float, 128>(float*)", "gemm<float, 128>" },
		{ "void at::native::(anonymous namespace)::fill<c10::Half, a::b<int> >(int) [clone "
		  ".x]",
		  "fill<Half, b<int>>" },
		{ "(anonymous namespace)::scan(int)", "scan" },
		{ "void k<(Mode)1, f(int)::{lambda()#1}>(int)",
		  "k<(Mode)1, f(int)::{lambda()#1}>" },
		{ "triton_poi_fused_add_0", "triton_poi_fused_add_0" },
		{ "Cijk_Ailk_Bljk_HHS_BH_MT128x128x32_MI32x32x8x1_SN_1LDSB1_APM1_ABV0_ACED0_AF0EM1",
		  "Cijk_Ailk_Bljk_HHS_BH_MT128x128x32_MI32x32x8x1_SN_1LDSB1..." },
		{ "evil\033]0;x\007\n", "evil?]0;x??" },
		{ "a::(", "(" },
	};
	char label[SYMBOLS_LABEL_BYTES];

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		label_make(cases[i][0], label);
		assert_string_equal(label, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(only_the_exact_address_of_a_descriptor_has_a_name),
		WITH_FIXTURE(each_further_code_object_costs_one_read),
		WITH_FIXTURE(a_list_with_a_cycle_ends_and_still_names_what_it_reached),
		WITH_FIXTURE(a_miss_while_the_list_is_being_changed_is_not_final),
		WITH_FIXTURE(a_list_past_the_limit_is_cut_off),
		WITH_FIXTURE(a_damaged_object_does_not_hide_the_others),
		WITH_FIXTURE(a_library_that_is_not_the_runtime_has_no_list),
		cmocka_unit_test(labels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
