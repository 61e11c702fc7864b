/* Tests how gputop-qos-net copies the file of --latency-ca-file. */
#include "support/unit.h"

#include <fcntl.h>
#include <unistd.h>

#include "helpers/net/ca_file.h"
#include "support/scratch_tree.h"

static int copy_file_opened_with(int flags, struct error *error)
{
	int root_fd = scratch_tree_open();

	scratch_tree_write("ca.pem", "certificates");
	int ca_fd = openat(root_fd, "ca.pem", flags | O_CLOEXEC);

	assert_true(ca_fd >= 0);
	int copy_fd = ca_file_copy(ca_fd, error);

	close(ca_fd);
	scratch_tree_close();
	return copy_fd;
}

TEST(the_copy_has_the_same_bytes)
{
	struct error error;
	char text[32] = "";
	int copy_fd = copy_file_opened_with(O_RDONLY, &error);

	assert_true(pread(copy_fd, text, sizeof(text) - 1, 0) > 0);
	assert_string_equal(text, "certificates");
	close(copy_fd);
}

TEST(a_read_error_is_not_taken_for_the_end_of_the_file)
{
	struct error error;

	assert_int_equal(copy_file_opened_with(O_WRONLY, &error), -1);
	assert_contains(error.text, "cannot read --latency-ca-file");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_copy_has_the_same_bytes),
		cmocka_unit_test(a_read_error_is_not_taken_for_the_end_of_the_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
