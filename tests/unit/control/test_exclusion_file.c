/* Tests the file in which the jobs that are turned off outlast a governor. */
#include <sys/resource.h>

#include "base/files.h"
#include "control/admin/exclusion_file.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"
#include "support/scratch_tree.h"
#include "support/unit.h"

#define FOLDER (&CONTROL_FOLDER[1])
#define PATH (&(CONTROL_FOLDER "/governor.off")[1])
#define BOOT_ID "proc/sys/kernel/random/boot_id"
#define SAVED "gputop-qos-off 1\nboot first\n20 5000000000 ann lee\n"

static int root_fd;
static struct exclusions list;
static struct error error;

static int set_up(void **state)
{
	(void)state;
	root_fd = scratch_tree_open();
	scratch_tree_write(BOOT_ID, "first\n");
	scratch_tree_write(PATH, SAVED);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	exclusions_clear(&list);
	scratch_tree_close();
	return 0;
}

static enum exclusion_file_result read_list(void)
{
	exclusions_clear(&list);
	return exclusion_file_read(root_fd, &list, &error);
}

TEST(what_is_read_is_written_back_the_same_and_an_empty_list_leaves_no_file)
{
	char text[200];

	assert_int_equal(read_list(), EXCLUSION_FILE_READ);
	assert_true(process_id_equal(list.items[0].id, (struct process_id){ 20, 5000000000 }));
	exclusions_add(&list, (struct process_id){ 21, 7 }, "bob\n22 8 eve");
	assert_true(exclusion_file_write(root_fd, &list, &error));
	files_read(root_fd, text, sizeof(text), "%s", PATH);
	assert_string_equal(text, SAVED "21 7 bob?22 8 eve\n");
	exclusions_clear(&list);
	assert_true(exclusion_file_write(root_fd, &list, &error));
	assert_false(exclusion_file_exists(root_fd));
	assert_int_equal(read_list(), EXCLUSION_FILE_READ);
}

TEST(a_file_from_another_boot_turns_nothing_off)
{
	scratch_tree_write(BOOT_ID, "second\n");
	assert_int_equal(read_list(), EXCLUSION_FILE_READ);
	assert_int_equal(list.count, 0);
	scratch_tree_remove(BOOT_ID);
	assert_int_equal(read_list(), EXCLUSION_FILE_UNUSABLE);
	assert_int_equal(list.count, 0);
}

TEST(a_damaged_or_later_file_is_reported)
{
	static const char *const texts[] = {
		"",
		"gputop-qos-off 1\n",
		"gputop-qos-off 2\nboot first\n20 5 ann\n",
		"gputop-qos-off 1\n20 5 ann\n",
		"gputop-qos-off 1\nboot first\n20 0 ann\n-1 5 ann\n20 5\n\n",
	};

	for_each(text, texts, ARRAY_SIZE(texts)) {
		scratch_tree_write(PATH, *text);
		assert_int_equal(read_list(), EXCLUSION_FILE_UNUSABLE);
		assert_int_equal(list.count, 0);
		assert_contains(error.text, "run `governor off PID` again");
	}
	scratch_tree_write(PATH, SAVED "nonsense\n");
	assert_int_equal(read_list(), EXCLUSION_FILE_UNUSABLE);
	assert_int_equal(list.count, 1);
}

TEST(a_lack_of_descriptors_is_not_taken_for_an_empty_list)
{
	struct rlimit usual;

	getrlimit(RLIMIT_NOFILE, &usual);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, usual.rlim_max });
	enum exclusion_file_result result = read_list();

	setrlimit(RLIMIT_NOFILE, &usual);
	assert_int_equal(result, EXCLUSION_FILE_RETRY);
}

TEST(a_failed_write_names_the_file)
{
	read_list();
	scratch_tree_remove(FOLDER);
	assert_false(exclusion_file_write(root_fd, &list, &error));
	assert_contains(error.text, "governor.off: No such file");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(
			what_is_read_is_written_back_the_same_and_an_empty_list_leaves_no_file),
		WITH_FIXTURE(a_file_from_another_boot_turns_nothing_off),
		WITH_FIXTURE(a_damaged_or_later_file_is_reported),
		WITH_FIXTURE(a_lack_of_descriptors_is_not_taken_for_an_empty_list),
		WITH_FIXTURE(a_failed_write_names_the_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
