#include "node/kernel_names/name_search.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/child.h"
#include "base/child_message.h"
#include "base/files.h"
#include "node/kernel_names/code_memory.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

/* That is room for several walks of the longest list, and for the symbols of each kernel. */
#define MOST_MESSAGES (8 * SYMBOLS_MOST_CODE_OBJECTS)

static const char *const outcome_texts[SYMBOLS_OUTCOMES] = {
	[SYMBOLS_NO_LIST] = "its libhsa-runtime64 does not export the list of code objects; "
			    "names need ROCm's own runtime",
	[SYMBOLS_TORN_LIST] = "its list of code objects is changing or damaged; try again",
	[SYMBOLS_LONG_LIST] = "it has over 65,536 code objects; only the first ones are searched",
	[SYMBOLS_BAD_OBJECT] = "one of its code objects is damaged, too large or being unloaded; "
			       "try again",
};

static int compare_address_with_kernel(const void *key, const void *element)
{
	return COMPARE(*(const uint64_t *)key, ((const struct searched_kernel *)element)->address);
}

static bool send_request(const struct name_search *search, const struct code_memory *memory, int fd)
{
	struct symbols_request request = { .runtime_count = memory->runtime_count };

	memcpy(request.runtimes, memory->runtimes, sizeof(request.runtimes));
	for_each(kernel, search->kernels, search->kernel_count)
		if (!kernel->has_name)
			request.kernels[request.kernel_count++] = kernel->address;
	return child_message_send(fd, &request, sizeof(request));
}

static bool serve_read(struct job_reader *reader, const struct symbols_message *message, int fd)
{
	struct symbols_bytes answer;

	answer.succeeded = message->size <= sizeof(answer.bytes) &&
			   job_read(reader, message->address, answer.bytes, message->size);
	return child_message_send(fd, &answer,
				  offsetof(struct symbols_bytes, bytes) +
					  (answer.succeeded ? message->size : 0));
}

static char *copy_clean_text(const char *text, size_t room)
{
	char *copy = memory_require(strndup(text, room));

	text_clean(copy);
	return copy;
}

static bool accept_name(struct name_search *search, const struct symbols_message *message,
			size_t length)
{
	struct searched_kernel *kernel =
		array_search(&message->address, search->kernels, search->kernel_count,
			     sizeof(*kernel), compare_address_with_kernel);

	if (length <= offsetof(struct symbols_message, name) || !kernel || kernel->has_name)
		return false;
	for_each(source, message->sources, SYMBOLS_SOURCES)
		if (source->size > SYMBOLS_NAME_BYTES)
			return false;
	kernel->has_name = true;
	memcpy(kernel->sources, message->sources, sizeof(kernel->sources));
	kernel->label = copy_clean_text(message->label, sizeof(message->label) - 1);
	kernel->name =
		copy_clean_text(message->name, length - offsetof(struct symbols_message, name));
	return true;
}

/* Returns 0 once the helper has reported *@outcome, or else an errno value. */
static int serve_helper(struct name_search *search, struct code_memory *memory, int fd,
			uint32_t *outcome)
{
	int64_t deadline_ns = clock_now_ns(&system_clock) + SYMBOLS_TIME_LIMIT_S * NS_PER_S;
	struct symbols_message message;

	if (!send_request(search, memory, fd))
		return EPIPE;
	for (int count = 0; count < MOST_MESSAGES; count++) {
		ssize_t length =
			child_message_receive(fd, &message, sizeof(message), deadline_ns, -1);

		if (length < 0)
			return errno;
		if ((size_t)length < SYMBOLS_SHORT_MESSAGE_BYTES)
			return EPROTO;
		if (message.type == SYMBOLS_DONE) {
			*outcome = message.outcome;
			return message.outcome < SYMBOLS_OUTCOMES ? 0 : EPROTO;
		}
		if (message.type == SYMBOLS_READ) {
			if (!serve_read(&memory->reader, &message, fd))
				return EPIPE;
		} else if (message.type != SYMBOLS_NAME ||
			   !accept_name(search, &message, (size_t)length)) {
			return EPROTO;
		}
	}
	return ETIMEDOUT;
}

static bool explain_failure(int cause, const struct child_exit *ending, struct error *error)
{
	if (cause == EPIPE && ending->status == STATUS_USAGE)
		return error_set(error, STATUS_FAILED,
				 SYMBOLS_PROGRAM " is of another version; install it again");
	if (cause == EPIPE && ending->status == STATUS_REFUSED)
		return error_set(error, STATUS_FAILED,
				 SYMBOLS_PROGRAM " cannot become the user nobody; allow it "
						 "CAP_SETUID and CAP_SETGID");
	return error_set(error, STATUS_FAILED,
			 SYMBOLS_PROGRAM " %s; the job's code objects may be damaged",
			 cause == ETIMEDOUT ? "took too long"
			 : cause == EPIPE   ? "crashed, or ran out of time or memory"
					    : "sent a message that makes no sense");
}

static bool ask_helper(struct name_search *search, struct code_memory *memory)
{
	struct child helper;
	uint32_t outcome = SYMBOLS_COMPLETE;

	if (!child_start(&helper, &(struct child_options){ .program = SYMBOLS_PROGRAM },
			 &search->error))
		return false;
	int cause = serve_helper(search, memory, helper.fd, &outcome);
	struct child_exit ending = child_stop(&helper, NS_PER_S);

	if (cause)
		return explain_failure(cause, &ending, &search->error);
	return outcome == SYMBOLS_COMPLETE ||
	       error_set(&search->error, STATUS_FAILED, "%s", outcome_texts[outcome]);
}

void name_search_run(void *state)
{
	struct name_search *search = state;
	struct code_memory memory;
	bool is_open = code_memory_open(&memory, search->root_fd, search->process, &search->error);
	bool has_all_names = true;

	for_each(kernel, search->kernels, search->kernel_count) {
		kernel->has_name =
			is_open && kernel->has_name &&
			job_checksums_match(&memory.reader, kernel->sources, SYMBOLS_SOURCES);
		has_all_names &= kernel->has_name;
	}
	search->has_failed = !is_open || (!has_all_names && !ask_helper(search, &memory));
	code_memory_close(&memory);
}

void name_search_free(void *state)
{
	struct name_search *search = state;

	for_each(kernel, search->kernels, search->kernel_count) {
		free(kernel->label);
		free(kernel->name);
	}
	free(search->kernels);
	files_close(&search->root_fd);
	free(search);
}
