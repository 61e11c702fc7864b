/*
 * Reads a history or a recording line by line, and passes what it says to totals.c; see
 * qos/report.h. It relies on no order of time, since the clock may have jumped, and it passes over
 * damaged lines, since a crash can leave one.
 */
#include "qos/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json_span.h"
#include "base/lines.h"
#include "export/history/day_files.h"
#include "export/history/summarize.h"
#include "export/recording/final_snapshot.h"
#include "export/recording/paths.h"
#include "qos/clock.h"
#include "qos/text.h"
#include "tools/report/totals.h"

/* A file with this many bad lines before its first good one is refused as being of another kind. */
#define MOST_LINES_BEFORE_FIRST 100
/*
 * A recording does not say how often it was refreshed. It has a gap, about which nothing is known,
 * where two snapshots are further apart than this and than three of its usual intervals.
 */
#define SHORTEST_GAP_MS (15 * MS_PER_S)
#define FIRST_INTERVAL_MS (61 * MS_PER_S)
#define LONGEST_INTERVAL_MS (MS_PER_S * 2 * 3600)

struct report_reader {
	struct report_totals *totals;
	const char *path; /* of the file that is being read */
	struct lines lines;
	size_t good_lines;
	bool has_overlong_line;

	/* These follow a recording. */
	const struct snapshot *last;
	int64_t last_interval_ms, usual_interval_ms;
};

static bool is_history_line(const char *line, size_t length)
{
	struct json_span object, key, value;
	struct error ignored;
	char name[16];

	if (text_after(line, HISTORY_LINE_START))
		return true;
	if (text_after(line, "{\"schema\":") || !json_span_parse(line, length, &object, &ignored))
		return false;
	/* Another program has rewritten the line, so the key can be anywhere. */
	while (object.kind == SPAN_OBJECT && json_span_next_member(&object, &key, &value)) {
		json_span_copy(key, name, sizeof(name));
		if (text_equal(name, "history"))
			return true;
	}
	return false;
}

static bool read_summary(struct report_reader *reader, const char *line, size_t length,
			 struct error *error)
{
	struct summary summary = { 0 };
	bool is_read = summary_from_json(&summary, line, length, error);

	if (is_read) {
		totals_add_summary(reader->totals, &summary);
		for_each(event, summary.events, summary.event_count)
			totals_add_event(reader->totals, event);
	}
	summary_clear(&summary);
	return is_read;
}

static struct snapshot_interval measure_interval(struct report_reader *reader,
						 const struct snapshot *snapshot)
{
	if (!reader->last)
		return (struct snapshot_interval){ .after = snapshot };
	int64_t duration_ms = snapshot->time_ms - reader->last->time_ms;
	int64_t usual_ms = MAX(reader->usual_interval_ms, reader->last_interval_ms);
	int64_t longest_ms = usual_ms ? MAX(3 * usual_ms, SHORTEST_GAP_MS) : FIRST_INTERVAL_MS;

	reader->last_interval_ms = MAX(duration_ms, 0);
	if (duration_ms < 0 || duration_ms > MIN(longest_ms, LONGEST_INTERVAL_MS))
		return (struct snapshot_interval){ .after = snapshot };
	reader->usual_interval_ms = MAX(reader->usual_interval_ms, duration_ms);
	return (struct snapshot_interval){ reader->last, snapshot, duration_ms };
}

static bool read_snapshot(struct report_reader *reader, const char *line, size_t length,
			  struct error *error)
{
	const struct snapshot *snapshot = snapshot_from_json(line, length, error);
	struct summary summary = { 0 };

	if (!snapshot)
		return false;
	/* The line that a program writes as it quits repeats its figures, and a gap follows it. */
	bool is_final = final_snapshot_is_one(snapshot);

	if (!is_final) {
		struct snapshot_interval interval = measure_interval(reader, snapshot);

		summarize_interval(&summary, &interval);
		totals_add_summary(reader->totals, &summary);
		summary_clear(&summary);
	}
	for_each(event, snapshot->events, snapshot->event_count)
		totals_add_event(reader->totals, event);
	snapshot_release(reader->last);
	reader->last = is_final ? NULL : snapshot_retain(snapshot);
	snapshot_release(snapshot);
	return true;
}

static bool read_line(struct report_reader *reader, const char *line, size_t length,
		      struct error *error)
{
	reader->has_overlong_line |= !line;
	if (!line)
		return error_set(error, STATUS_FAILED, "it is longer than the limit of %zu MiB",
				 LIMIT_RECORDING_LINE_BYTES / MIB);
	if (text_after(line, "\xff\xfe") || text_after(line, "\xfe\xff"))
		return error_set(error, STATUS_FAILED, "it is UTF-16; save it as UTF-8");
	return is_history_line(line, length) ? read_summary(reader, line, length, error)
					     : read_snapshot(reader, line, length, error);
}

static void handle_line(void *context, char *line, size_t length)
{
	struct report_reader *reader = context;
	struct report *report = &reader->totals->report;
	struct error damage;

	if (line && strspn(line, " \t\r") == length)
		return;
	if (read_line(reader, line, length, &damage))
		reader->good_lines++;
	else if (!report->damaged_lines++)
		report->damage = arena_format(&reader->totals->arena, "%.300s, line %zu: %s",
					      reader->path, reader->lines.number, damage.text);
}

static bool is_another_kind_of_file(const struct report_reader *reader)
{
	return !reader->good_lines &&
	       (reader->has_overlong_line ||
		reader->totals->report.damaged_lines >= MOST_LINES_BEFORE_FIRST);
}

static bool refuse_path(const char *path, struct error *error)
{
	const char *fix = errno == EACCES   ? "use sudo"
			  : errno == ENOENT ? "`serve` writes the history, or name a recording"
					    : "name a history or a recording";

	return error_set(error, STATUS_FAILED, "cannot read %s: %s; %s", path, strerror(errno),
			 fix);
}

static bool read_file(struct report_reader *reader, int fd, const char *path, struct error *error)
{
	char block[64 * KIB];
	ssize_t got = 0;

	reader->path = path;
	reader->lines = (struct lines){ .handle = handle_line,
					.context = reader,
					.limit = LIMIT_RECORDING_LINE_BYTES };
	while (!is_another_kind_of_file(reader) && (got = read(fd, block, sizeof(block))) > 0)
		lines_feed(&reader->lines, block, (size_t)got);
	bool is_read = got >= 0 || refuse_path(path, error);

	lines_finish(&reader->lines);
	return is_read;
}

static bool is_same_file(int one_fd, int other_fd)
{
	struct stat one, other;

	return fstat(one_fd, &one) == 0 && fstat(other_fd, &other) == 0 &&
	       files_are_same(&one, &other);
}

/*
 * `serve` may finish a day while we read. The current file is open already, so it is not read again
 * under its new name, and a day that has just been deleted is no error.
 */
static bool read_finished_days(struct report_reader *reader, const struct text_list *days,
			       int current_fd, struct error *error)
{
	for_each(day, days->items, days->count) {
		int fd = files_open(AT_FDCWD, "%s", *day);
		bool is_read =
			fd < 0 ? errno == ENOENT || refuse_path(*day, error)
			       : is_same_file(fd, current_fd) || read_file(reader, fd, *day, error);

		files_close(&fd);
		if (!is_read)
			return false;
	}
	return true;
}

static bool read_path(struct report_reader *reader, const char *path, struct error *error)
{
	if (text_equal(path, "-"))
		return read_file(reader, STDIN_FILENO, "standard input", error);
	int fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);

	if (fd < 0 && errno != ENOENT)
		return refuse_path(path, error);
	struct text_list days = day_files_list(path);

	/* A crash between two days leaves no current file, which must not hide the earlier ones. */
	errno = ENOENT;
	bool is_read = (fd >= 0 || days.count || refuse_path(path, error)) &&
		       read_finished_days(reader, &days, fd, error) &&
		       (fd < 0 || read_file(reader, fd, path, error));

	day_files_release_list(&days);
	files_close(&fd);
	return is_read;
}

struct report *report_build(const struct report_request *request, struct error *error)
{
	struct report_totals *totals = memory_alloc(1, sizeof(*totals));
	struct report_reader reader = { .totals = totals };
	struct report *report = &totals->report;

	totals->request = request;
	bool is_read = read_path(&reader, request->path, error);

	snapshot_release(reader.last);
	totals_finish(totals);
	if (is_read && reader.good_lines)
		return report;
	if (is_read)
		error_set(
			error, STATUS_FAILED,
			"%.350s%s; `report` takes the history of `serve` or a file from --record, "
			"with one JSON object a line",
			report->damage ? report->damage : request->path,
			report->damage ? "" : " is empty");
	report_free(report);
	return NULL;
}

char *report_default_path(const struct settings *settings)
{
	return paths_history(settings);
}
