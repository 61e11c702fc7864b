/*
 * Tests the lookup of kernel names, with the real helper and c++filt. A file in a scratch tree
 * stands in for the job's memory.
 */
#include "support/unit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/helper_path.h"
#include "node/kernel_names/kernel_names.h"
#include "node/kernel_names/symbols_protocol.h"
#include "qos/strbuf.h"
#include "qos/text.h"
#include "support/fake_job.h"
#include "support/manual_clock.h"
#include "support/scratch_tree.h"

#define LOAD(...) fake_job_load(&job, (const char *[]){ __VA_ARGS__, NULL })
#define DEADLINE_NS (60 * NS_PER_S)
#define RENDER_NODE "/dev/dri/renderD128"

static const struct process_id process = { 100, 7 }, other_process = { 101, 8 };
static struct kernel_names *names;
static struct manual_clock manual;
static struct fake_job job;
static size_t runtime_bytes;
static int root_fd;
static bool uses_script;
static atomic_int helpers_started, hung_reads;
static atomic_bool reads_hang;

__typeof__(helper_path) __wrap_helper_path, __real_helper_path;
__typeof__(pread) __wrap_pread, __real_pread;

bool __wrap_helper_path(const char *name, char path[PATH_MAX], struct error *error)
{
	helpers_started++;
	if (uses_script)
		return text_format(path, PATH_MAX, "%s/script", scratch_tree_path());
	/* This program is in tests/unit/node of the build folder. */
	return __real_helper_path(strbuf_format("../../../%s", name).text, path, error);
}

ssize_t __wrap_pread(int fd, void *bytes, size_t size, off_t offset)
{
	if ((uint64_t)offset >= FAKE_JOB_BASE && size > 2048)
		abort();
	if ((uint64_t)offset >= FAKE_JOB_BASE && reads_hang && !hung_reads++)
		while (reads_hang)
			poll(NULL, 0, 1);
	return __real_pread(fd, bytes, size, offset);
}

static int set_up(void **state)
{
	(void)state;
	root_fd = scratch_tree_open();
	manual_clock_init(&manual, NS_PER_S);
	names = kernel_names_open(root_fd, &manual.clock);
	fake_job_init(&job);
	runtime_bytes = job.size;
	helpers_started = 0;
	uses_script = false;
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	kernel_names_close(names);
	free(job.bytes);
	scratch_tree_close();
	return 0;
}

/* Gives the process the job's memory, with the code objects mapped from @path. */
static void publish(struct process_id id, const char *path)
{
	uint64_t middle = FAKE_JOB_BASE + runtime_bytes;
	struct strbuf maps =
		strbuf_format("%" PRIx64 "-%" PRIx64 " r--p 00000000 08:01 5   "
			      "/my env/libhsa-runtime64-3f.so (deleted)|%" PRIx64 "-%" PRIx64
			      " ---s 100000 00:05 6   %s|",
			      FAKE_JOB_BASE, middle, middle, FAKE_JOB_BASE + job.size, path);

	for (char *bar; (bar = strchr(maps.text, '|'));)
		*bar = '\n';
	scratch_tree_add_process(id, 1, "job", "job", "/");
	scratch_tree_write(strbuf_format("proc/%d/maps", id.pid).text, maps.text);
	int fd = openat(root_fd, strbuf_format("proc/%d/mem", id.pid).text, O_WRONLY | O_CREAT,
			0600);

	assert_int_equal(pwrite(fd, job.bytes, job.size, FAKE_JOB_BASE), job.size);
	close(fd);
}

static struct kernel_name fetch(struct process_id id, uint64_t kernel)
{
	kernel_names_lookup(names, id, kernel);
	assert_true(kernel_names_fetch(names, DEADLINE_NS));
	return kernel_names_lookup(names, id, kernel);
}

/* Keeps asking, as a console does, until the answer is @text. */
static void wait_for_text(uint64_t kernel, const char *text)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + DEADLINE_NS;

	while (!text_equal(kernel_names_lookup(names, process, kernel).text, text)) {
		assert_true(clock_now_ns(&system_clock) < deadline_ns);
		kernel_names_fetch(names, 0);
		poll(NULL, 0, 1);
	}
}

static void assert_problem(struct process_id id, uint64_t kernel, const char *part)
{
	char problem[512];

	assert_int_equal(fetch(id, kernel).state, KERNEL_NAME_UNREADABLE);
	assert_true(kernel_names_problem(names, id, problem, sizeof(problem)));
	assert_contains(problem, part);
}

TEST(one_helper_demangles_a_whole_round_of_lookups)
{
	static const char *const expected[] = { "gemm<float, 128>", "f<_Float16>", "layer_norm",
						"_Zbroken", "evil?[2J?" };
	uint64_t first = LOAD("_Z4gemmIfLi128EEvPT_.kd", "_ZN2at1fIDF16_EEvPT_.kd", "layer_norm.kd",
			      "_Zbroken.kd", "evil\033[2J\n.kd")
				 .kernel;

	publish(process, RENDER_NODE);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_int_equal(kernel_names_lookup(names, process, first + 64 * i).state,
				 KERNEL_NAME_PENDING);
	assert_int_equal(fetch(process, 0x40).state, KERNEL_NAME_NONE);
	assert_string_equal(fetch(process, 0x40).text, "0x40");
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		if (i != 1 || !text_after(fetch(process, first + 64).text, "_Z")) /* old binutils */
			assert_string_equal(fetch(process, first + 64 * i).text, expected[i]);
	assert_int_equal(helpers_started, 1);
}

TEST(similar_kernels_are_told_apart_in_every_process_alike)
{
#define LONG "_Z57an_elementwise_kernel_with_a_name_that_fills_up_the_label"
#define LABEL "an_elementwise_kernel_with_a_name_that_fills_up_the..."
	uint64_t first =
		LOAD(LONG "ILi4E3AddfEvv.kd", LONG "ILi4E3AdddEvv.kd", LONG "ILi4E3MulfEvv.kd",
		     "_ZN1a1kEPf.kd", "_ZN1b1kEPf.kd", "_Z1pPf.kd", "_Z1pPPf.kd")
			.kernel;

	publish(process, RENDER_NODE);
	publish(other_process, RENDER_NODE);
	assert_string_equal(fetch(process, first).text, LABEL);
	for (uint64_t i = 1; i < 7; i++)
		kernel_names_lookup(names, other_process, first + 64 * i);
	assert_string_equal(fetch(other_process, first).text, LABEL " [Add, float]");
	assert_string_equal(fetch(process, first).text, LABEL " [Add, float]");
	assert_string_equal(fetch(other_process, first + 64).text, LABEL " [Add, double]");
	assert_string_equal(fetch(other_process, first + 128).text, LABEL " [Mul]");
	assert_string_equal(fetch(other_process, first + 192).text, "k [a]");
	assert_contains(fetch(other_process, first + 320).text, "p [#");
	assert_string_not_equal(fetch(other_process, first + 320).text,
				fetch(other_process, first + 384).text);
}

TEST(a_symbol_that_expands_without_end_stays_mangled)
{
	struct strbuf bomb = strbuf_format("_Z1f1AIiiE");

	/* Each type holds the one before it twice. */
	for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
		strbuf_append(&bomb, "S_IS%c_S%c_E", *digit, *digit);
	strbuf_append(&bomb, ".kd");
	uint64_t first = LOAD(bomb.text, "_Z5afterv.kd").kernel;

	publish(process, RENDER_NODE);
	kernel_names_lookup(names, process, first + 64);
	assert_contains(fetch(process, first).text, "_Z1f1AIiiES_IS0_");
	assert_string_equal(fetch(process, first + 64).text, "after");
}

TEST(a_name_expires_when_its_address_is_reused_or_unloaded)
{
	struct fake_object object = LOAD("old.kd");

	publish(process, RENDER_NODE);
	assert_string_equal(fetch(process, object.kernel).text, "old");
	fake_job_poke(&job, object.names + 1, "new", 3);
	publish(process, RENDER_NODE);
	manual.now_ns += 3 * NS_PER_S;
	wait_for_text(object.kernel, "new");

	/* The image of an unloaded object can stay in memory. */
	fake_job_poke(&job, object.link, &(uint64_t){ 0 }, 8);
	publish(process, RENDER_NODE);
	manual.now_ns += 3 * NS_PER_S;
	wait_for_text(object.kernel, strbuf_format("%#" PRIx64, object.kernel).text);
}

TEST(an_unchanged_name_is_confirmed_without_a_helper)
{
	uint64_t first = LOAD("a.kd").kernel;

	publish(process, RENDER_NODE);
	fetch(process, first);
	for (int i = 0; i < 20; i++) {
		manual.now_ns += 3 * NS_PER_S;
		assert_string_equal(fetch(process, first).text, "a");
		poll(NULL, 0, 2);
	}
	assert_int_equal(helpers_started, 1);
}

TEST(no_other_device_or_file_is_read)
{
	static const char *const paths[] = { "/dev/kfd",
					     "/dev/mem",
					     "/dev/dri/card0",
					     "/mnt/data",
					     "/sys/bus/pci/devices/0/resource0",
					     "/dev/libhsa-runtime64.so" };
	uint64_t kernel = LOAD("a.kd").kernel;

	for (int i = 0; i < (int)ARRAY_SIZE(paths); i++) {
		publish((struct process_id){ 200 + i, 1 }, paths[i]);
		assert_problem((struct process_id){ 200 + i, 1 }, kernel, "damaged");
	}
	publish(process, "");
	assert_string_equal(fetch(process, kernel).text, "a");
}

TEST(a_reused_pid_is_not_read)
{
	uint64_t kernel = LOAD("a.kd").kernel;

	publish(process, RENDER_NODE);
	assert_problem((struct process_id){ process.pid, 99 }, kernel, "has ended");
	assert_int_equal(helpers_started, 0);
}

TEST(a_read_that_hangs_keeps_neither_the_caller_nor_another_process_waiting)
{
	uint64_t kernel = LOAD("a.kd").kernel;

	publish(process, RENDER_NODE);
	publish(other_process, RENDER_NODE);
	reads_hang = true;
	kernel_names_lookup(names, process, kernel);
	while (!hung_reads)
		assert_false(kernel_names_fetch(names, NS_PER_MS));
	while (kernel_names_lookup(names, other_process, kernel).state != KERNEL_NAME_FOUND)
		assert_false(kernel_names_fetch(names, NS_PER_MS));
	manual.now_ns += 40 * NS_PER_S;
	assert_problem(process, kernel, "hangs");
	reads_hang = false;
	wait_for_text(kernel, "a");
}

TEST(a_helper_that_fails_is_reported)
{
	static const char *const cases[][2] = {
		{ "exit 2", "another version" },
		{ "exit 3", "cannot become the user nobody" },
		{ "kill -KILL $$", "crashed" },
		{ "printf %0100d 1 >&3; cat <&3", "makes no sense" },
	};
	uint64_t kernel = LOAD("a.kd").kernel;

	uses_script = true;
	for (int i = 0; i < (int)ARRAY_SIZE(cases); i++) {
		char script[100];

		snprintf(script, sizeof(script), "#!/bin/sh\n%s\n", cases[i][0]);
		scratch_tree_write("script", script);
		assert_int_equal(fchmodat(root_fd, "script", 0700, 0), 0);
		publish((struct process_id){ 200 + i, 1 }, RENDER_NODE);
		assert_problem((struct process_id){ 200 + i, 1 }, kernel, cases[i][1]);
	}
}

TEST(a_process_has_only_so_many_names)
{
	char problem[512];

	publish(process, RENDER_NODE);
	for (uint64_t kernel = SYMBOLS_MOST_KERNELS; kernel; kernel--)
		kernel_names_lookup(names, process, kernel);
	assert_int_equal(fetch(process, 1).state, KERNEL_NAME_NONE);
	assert_int_equal(fetch(process, 99999).state, KERNEL_NAME_UNREADABLE);
	assert_true(kernel_names_problem(names, process, problem, sizeof(problem)));
	assert_contains(problem, "over 4096 kernels");
	manual.now_ns += 10 * NS_PER_S;
	kernel_names_fetch(names, 0);
	assert_int_equal(fetch(process, 99999).state, KERNEL_NAME_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(one_helper_demangles_a_whole_round_of_lookups),
		WITH_FIXTURE(similar_kernels_are_told_apart_in_every_process_alike),
		WITH_FIXTURE(a_symbol_that_expands_without_end_stays_mangled),
		WITH_FIXTURE(a_name_expires_when_its_address_is_reused_or_unloaded),
		WITH_FIXTURE(an_unchanged_name_is_confirmed_without_a_helper),
		WITH_FIXTURE(no_other_device_or_file_is_read),
		WITH_FIXTURE(a_reused_pid_is_not_read),
		WITH_FIXTURE(
			a_read_that_hangs_keeps_neither_the_caller_nor_another_process_waiting),
		WITH_FIXTURE(a_helper_that_fails_is_reported),
		WITH_FIXTURE(a_process_has_only_so_many_names),
	};

	/* The loops that wait for a thread end here if it never answers. */
	alarm(300);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
