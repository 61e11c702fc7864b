#include "node/process/captured_jobs.h"

#include <inttypes.h>
#include <string.h>

#include "base/arena.h"
#include "base/files.h"
#include "qos/text.h"

#define VERSION_PREFIX "1 "

static int64_t value_or_minus_one(struct opt_int number)
{
	return number.known ? number.value : -1;
}

const char *captured_jobs_format(const struct process *process, char text[CAPTURED_JOB_SIZE])
{
	return text_format(
		text, CAPTURED_JOB_SIZE, VERSION_PREFIX "%" PRId64 " %" PRId64 " %" PRId64,
		value_or_minus_one(process->launcher_pid), value_or_minus_one(process->rank),
		value_or_minus_one(process->world_size));
}

static struct opt_int parse_next_number(char **rest)
{
	const char *word = strsep(rest, " \r\n");
	int64_t value;

	return word && text_to_int(word, 0, INT32_MAX, &value) ? known_int(value)
							       : (struct opt_int){ 0 };
}

void captured_jobs_read(int root_fd, struct arena *arena, const struct process *process,
			struct job_links *links)
{
	char text[CAPTURED_JOB_SIZE], key[CAPTURED_JOB_SIZE];

	if (files_read(root_fd, text, sizeof(text), CAPTURED_JOB_PATH, process->id.pid) <= 0 ||
	    !text_after(text, VERSION_PREFIX))
		return;
	char *rest = text + strlen(VERSION_PREFIX);
	struct opt_int launcher = parse_next_number(&rest);

	links->rank = parse_next_number(&rest);
	links->world_size = parse_next_number(&rest);
	if (!launcher.known)
		return;
	text_format(key, sizeof(key), "captured %" PRId64, launcher.value);
	links->keys[links->key_count++] = (struct job_key){ .text = arena_text(arena, key) };
}
