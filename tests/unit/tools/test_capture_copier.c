/* Tests that a capture notes in missing.txt whatever a failing system call keeps out of it. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>

#include "base/files.h"
#include "node/kfd/debugfs.h"
#include "qos/strbuf.h"
#include "support/scratch_tree.h"
#include "support/unit.h"
#include "tools/capture/copier.h"

static struct capture_copier copier;
static struct strbuf warnings;
static bool glob_lacks_memory;
static int root_fd;

__typeof__(glob) __real_glob, __wrap_glob;
__typeof__(memfd_create) __wrap_memfd_create;
__typeof__(debugfs_open) __wrap_debugfs_open;

int __wrap_glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)
{
	return glob_lacks_memory ? GLOB_NOSPACE : __real_glob(pattern, flags, on_error, found);
}

/* This fails in every test, which shows that the notes themselves need no descriptor. */
int __wrap_memfd_create(const char *name, unsigned flags)
{
	(void)name, (void)flags;
	errno = EMFILE;
	return -1;
}

bool __wrap_debugfs_open(struct debugfs_file *file, struct read_status *status)
{
	(void)status;
	file->fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	return true;
}

static void record_warning(const char *text)
{
	strbuf_append_item(&warnings, " | ", "%s", text);
}

static int set_up(void **state)
{
	static const struct settings settings;
	static struct capture_request request = { .settings = &settings, .warn = record_warning };
	static struct strbuf folder;
	struct error error;

	(void)state;
	unsetenv("SUDO_UID");
	unsetenv("SUDO_USER");
	root_fd = scratch_tree_open();
	folder = strbuf_format("%s/capture", scratch_tree_path());
	request.folder = folder.text;
	strbuf_clear(&warnings);
	glob_lacks_memory = false;
	return !copier_open(&copier, &request, &error);
}

static int tear_down(void **state)
{
	(void)state;
	scratch_tree_close();
	return 0;
}

static void close_and_expect_note(const char *note)
{
	char text[STRBUF_SIZE];
	struct error error;

	assert_true(copier_close(&copier, &error));
	assert_int_equal(copier.missing_count, 1);
	assert_contains(warnings.text, note);
	files_read(root_fd, text, sizeof(text), "capture/missing.txt");
	assert_contains(text, note);
}

TEST(a_folder_that_cannot_be_listed_is_noted_and_an_absent_one_is_not)
{
	scratch_tree_link("node/loop", "loop");
	scratch_tree_write("node/plain/value", "1\n");
	copier_for_each_match(&copier, copier_copy_file, "%s/node/{loop,absent,plain}/*",
			      scratch_tree_path());
	assert_int_equal(copier.output.files, 1);
	close_and_expect_note("node/loop: Too many levels of symbolic links");
}

TEST(a_glob_that_fails_is_noted)
{
	glob_lacks_memory = true;
	copier_for_each_match(&copier, copier_copy_file, "%s/node/*", scratch_tree_path());
	close_and_expect_note("node/*: Cannot allocate memory");
}

TEST(a_debugfs_file_that_cannot_be_buffered_is_noted)
{
	copier_copy_debugfs_file(&copier, "rls");
	close_and_expect_note("rls: cannot copy it: Too many open files");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FIXTURE(a_folder_that_cannot_be_listed_is_noted_and_an_absent_one_is_not),
		WITH_FIXTURE(a_glob_that_fails_is_noted),
		WITH_FIXTURE(a_debugfs_file_that_cannot_be_buffered_is_noted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
