#include "tools/rdma_probe/probe_args.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/helper_path.h"
#include "node/rdma/verbs_client.h"
#include "qos/text.h"

static const char *encode_optional(struct arena *arena, const char *text)
{
	return text ? arena_format(arena, "=%s", text) : "";
}

static char *decode_optional(char *text)
{
	return text[0] ? text + 1 : NULL;
}

void probe_exec_helper(const struct settings *settings, struct error *error)
{
	const struct probe_settings *probe = &settings->probe;
	struct arena arena = { 0 };
	char path[PATH_MAX];

	if (!helper_path(VERBS_PROGRAM, path, error))
		return;
	execl(path, VERBS_PROGRAM, VERSION, VERBS_PROBE_MODE, settings->json ? "json" : "text",
	      encode_optional(&arena, settings->listen), encode_optional(&arena, probe->connect),
	      encode_optional(&arena, probe->device), arena_format(&arena, "%d", probe->qps),
	      arena_format(&arena, "%d", probe->size),
	      arena_format(&arena, "%d", probe->round_trips),
	      arena_format(&arena, "%d", probe->gid_index), NULL);
	error_set(error, STATUS_FAILED, "cannot run %s: %s; install gputop-qos again", path,
		  strerror(errno));
	arena_clear(&arena);
}

static bool parse_number(const char *text, int least, int most, int *number)
{
	int64_t value;

	if (!text_to_int(text, least, most, &value))
		return false;
	*number = (int)value;
	return true;
}

bool probe_args_parse(struct probe_args *args, char *const arguments[PROBE_ARG_COUNT],
		      struct error *error)
{
	struct probe_settings *settings = &args->settings;

	args->as_json = text_equal(arguments[PROBE_ARG_FORMAT], "json");
	args->listen = decode_optional(arguments[PROBE_ARG_LISTEN]);
	settings->connect = decode_optional(arguments[PROBE_ARG_CONNECT]);
	settings->device = decode_optional(arguments[PROBE_ARG_DEVICE]);
	if (parse_number(arguments[PROBE_ARG_QPS], 1, PROBE_MAX_QPS, &settings->qps) &&
	    parse_number(arguments[PROBE_ARG_SIZE], PROBE_MIN_BYTES, PROBE_MAX_BYTES,
			 &settings->size) &&
	    parse_number(arguments[PROBE_ARG_ROUND_TRIPS], 1, PROBE_MAX_ROUND_TRIPS,
			 &settings->round_trips) &&
	    parse_number(arguments[PROBE_ARG_GID_INDEX], -1, INT_MAX, &settings->gid_index))
		return true;
	return error_set(error, STATUS_USAGE,
			 VERBS_PROGRAM " is of another version; install gputop-qos again");
}
