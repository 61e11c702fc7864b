#include "node/faults/driver_log.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

/* The kernel gives whatever a program writes to /dev/kmsg a priority above this. */
#define LAST_KERNEL_PRIORITY 7

#define HUNG_JOB "a graphics or video job timed out"
#define HARDWARE_ERROR "the hardware reported an uncorrectable error"
#define HUNG_MES "its MES scheduler stopped answering"
#define HUNG_SCHEDULER "its queues could not be preempted"

/* Linux 7 says why a reset begins with one of these numbers, its enum AMDGPU_RESET_SRCS. */
static const char *const reset_sources[] = {
	[1] = HUNG_JOB,	      [2] = HARDWARE_ERROR,	    [3] = HUNG_MES,
	[4] = HUNG_SCHEDULER, [5] = "someone asked for it", [6] = "a graphics queue hung",
};

/* A line is known only by its start, because a process can put any text into its name. */
static const struct {
	const char *start, *cause;
} troubles[] = {
	{ "The cp might be in an unrecoverable state", HUNG_SCHEDULER },
	{ "qcm fence wait loop timeout expired", HUNG_SCHEDULER },
	{ "Queue preemption failed", HUNG_SCHEDULER },
	{ "MES might be in unrecoverable state", HUNG_MES },
	{ "uncorrectable hardware error", HARDWARE_ERROR },
};

static const char *const process_starts[] = { "for process ", "in process ",
					      "Process information: process ", "Process " };

/* Returns the text after the prefixes "amdgpu PCI: " and "amdgpu: ", or NULL if it has neither. */
static const char *skip_prefixes(const char *message, struct driver_line *line)
{
	const char *pci = text_after(message, "amdgpu "), *text = text_after(message, "amdgpu: ");

	if (pci) {
		size_t length = strspn(pci, "0123456789abcdef:.");

		if (length < 2 || length > sizeof(line->pci) || !text_after(pci + length - 1, ": "))
			return NULL;
		memcpy(line->pci, pci, length - 1);
		text = text_after(pci + length, " amdgpu: ") ?: pci + length;
	}
	/* The number in braces groups the lines of one hardware error. */
	if (text && *(text = text_skip_blanks(text)) == '{')
		text += strspn(text, "{0123456789}");
	return text;
}

/*
 * Parses "NAME<label>PID thread ...". A process or thread can give itself a name that has such a
 * part too, in order to blame another, so a line with two of them names nobody.
 */
static struct logged_process parse_process(const char *text, const char *label)
{
	struct logged_process process = { 0 };
	size_t matches = 0;

	for (const char *at = text; (at = strstr(at, label)); at++) {
		char *end;
		long pid = strtol(at + strlen(label), &end, 10);

		if (pid < 0 || pid > INT_MAX || !text_after(end, " thread "))
			continue;
		matches++;
		process.pid = (pid_t)pid;
		text_format(process.name, sizeof(process.name), "%.*s", (int)(at - text), text);
	}
	return matches == 1 ? process : (struct logged_process){ 0 };
}

/* Such a line is "[gfxhub0] no-retry page fault (...)", with or without the word about retries. */
static bool parse_fault(const char *text, struct driver_line *line)
{
	const char *rest = *text == '[' ? strstr(text, "] ") : NULL;

	if (!rest)
		return false;
	rest += strlen("] ");
	rest = text_after(rest, "no-retry ") ?: text_after(rest, "retry ") ?: rest;
	if (!text_after(rest, "page fault ("))
		return false;
	if ((rest = strstr(rest, ", for process ")))
		line->process = parse_process(rest + strlen(", for process "), " pid ");
	return true;
}

static enum driver_line_kind parse_reset(const char *text, struct driver_line *line)
{
	const char *rest;

	if ((rest = text_after(text, "GPU reset begin!"))) {
		unsigned long source = strtoul(text_after(rest, ". Source:") ?: "", NULL, 10);

		line->cause = source < ARRAY_SIZE(reset_sources) ? reset_sources[source] : NULL;
		return DRIVER_LINE_RESET_BEGAN;
	}
	if ((rest = text_after(text, "GPU reset("))) {
		rest += strspn(rest, "0123456789");
		return text_after(rest, ") succeeded") ? DRIVER_LINE_RESET_SUCCEEDED
		       : text_after(rest, ") failed")  ? DRIVER_LINE_RESET_FAILED
						       : DRIVER_LINE_OTHER;
	}
	/* The driver's words are the wrong way round here: its "tid" is the process. */
	if ((rest = text_after(text, "Queues reset on process "))) {
		line->process = parse_process(rest, " tid ");
		return DRIVER_LINE_QUEUES_RESET;
	}
	return DRIVER_LINE_OTHER;
}

static enum driver_line_kind parse_text(const char *text, struct driver_line *line)
{
	const char *rest;

	if (parse_fault(text, line))
		return DRIVER_LINE_FAULT;
	for_each(start, process_starts, ARRAY_SIZE(process_starts)) {
		if ((rest = text_after(text, *start))) {
			line->process = parse_process(rest, " pid ");
			return DRIVER_LINE_PROCESS;
		}
	}
	if ((rest = text_after(text, "in page starting at address "))) {
		line->address = strtoull(rest, NULL, 16);
		return DRIVER_LINE_FAULT_ADDRESS;
	}
	for_each(trouble, troubles, ARRAY_SIZE(troubles))
		if (text_after(text, trouble->start))
			line->cause = trouble->cause;
	if (text_after(text, "ring ") && strstr(text, " timeout, signaled "))
		line->cause = HUNG_JOB;
	return line->cause ? DRIVER_LINE_TROUBLE : parse_reset(text, line);
}

struct driver_line driver_log_parse(char *record)
{
	struct driver_line line = { 0 };
	char *end;
	unsigned long priority = strtoul(record, &end, 10);

	record[strcspn(record, "\n")] = '\0';
	const char *message = strchr(record, ';');

	if (*end != ',' || priority > LAST_KERNEL_PRIORITY || !message)
		return line;
	const char *text = skip_prefixes(message + 1, &line);

	if (text)
		line.kind = parse_text(text, &line);
	return line;
}
