/* Lists the TARGETs that name live jobs, for `targets`. qos/targets.h declares the function. */
#include <stdlib.h>
#include <string.h>

#include "monitor/sample_once.h"
#include "node/process/pid_list.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/targets.h"

/* A label is a stranger's text, so what a glob or a list would read as syntax is escaped. */
static struct strbuf format_job_match(const char *label)
{
	char glob[STRBUF_SIZE];
	size_t length = 0;

	for (; *label && length + 2 < sizeof(glob); label++) {
		if (strchr("*?[\\", *label))
			glob[length++] = '\\';
		glob[length++] = strchr(", ;|\"'", *label) ? '?' : *label;
	}
	return strbuf_format("job:%.*s", (int)length, glob);
}

static int compare_labels(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

bool targets_list(const struct settings *settings, void (*report)(const char *target),
		  struct error *error)
{
	const struct snapshot *snapshot = sample_once(settings, MONITOR_RESCUE, 0, error);
	const char **labels = NULL;
	size_t count = 0;

	if (!snapshot)
		return false;
	for_each(process, snapshot->processes, snapshot->process_count)
		if (process->job)
			*ARRAY_PUSH(labels, count) = process->job;
	array_sort(labels, count, sizeof(*labels), compare_labels);
	for_each(label, labels, count)
		if (label == labels || compare_labels(label - 1, label))
			report(format_job_match(*label).text);
	for_each(process, snapshot->processes, snapshot->process_count)
		report(strbuf_format("%d", process->id.pid).text);
	bool is_whole = true;

	for_each(source, snapshot->sources, snapshot->source_count)
		if (source->state == SOURCE_UNAVAILABLE &&
		    (!strcmp(source->name, PID_LIST_SOURCE) || !strcmp(source->name, "identity")))
			is_whole = error_set(error, STATUS_FAILED, "%s", source->reason);
	free(labels);
	snapshot_release(snapshot);
	return is_whole;
}
