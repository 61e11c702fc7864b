/* Tests copying a descriptor for a worker, and the check of a private folder: base/files.h. */
#include "support/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "base/files.h"

TEST(a_copy_that_failed_for_lack_of_descriptors_is_made_next_time)
{
	int root_fd = files_open(AT_FDCWD, "/"), own_fd = -1;
	struct rlimit before;

	assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 1, before.rlim_max }), 0);
	bool is_open = files_ensure_dup(&own_fd, root_fd);
	int cause = errno;

	assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
	assert_false(is_open);
	assert_int_equal(cause, EMFILE);
	assert_true(files_ensure_dup(&own_fd, root_fd));
	int first_copy = own_fd;

	assert_true(files_ensure_dup(&own_fd, root_fd));
	assert_int_equal(own_fd, first_copy);
	assert_int_not_equal(own_fd, root_fd);
	files_close(&own_fd);
	files_close(&root_fd);
}

static bool is_private_to_root(mode_t mode, uid_t owner)
{
	return files_is_private_folder(&(struct stat){ .st_mode = mode, .st_uid = owner }, 0);
}

TEST(a_private_folder_has_the_right_type_owner_and_mode)
{
	assert_true(is_private_to_root(S_IFDIR | 0700, 0));
	assert_false(is_private_to_root(S_IFDIR | 0700, 1000));
	assert_false(is_private_to_root(S_IFDIR | 0710, 0));
	assert_false(is_private_to_root(S_IFDIR | 0701, 0));
	assert_false(is_private_to_root(S_IFLNK | 0700, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_copy_that_failed_for_lack_of_descriptors_is_made_next_time),
		cmocka_unit_test(a_private_folder_has_the_right_type_owner_and_mode),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
