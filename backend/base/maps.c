#include "base/maps.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/lines.h"
#include "qos/text.h"

/* A line reads "START-END RIGHTS OFFSET DEVICE INODE PATH". */
enum maps_column {
	COLUMN_RANGE,
	COLUMN_RIGHTS,
	COLUMN_OFFSET,
	COLUMN_PATH = 5,
	COLUMNS
};

struct maps_visit {
	maps_visitor *visitor;
	void *context;
};

static void parse_line(void *context, char *line, size_t length)
{
	const struct maps_visit *visit = context;
	const char *columns[COLUMNS];
	char *rest = NULL;

	if (!length)
		return;
	for (size_t i = 0; i < COLUMN_PATH; i++)
		columns[i] = strtok_r(i ? NULL : line, " ", &rest) ?: "";
	columns[COLUMN_PATH] = rest ? text_skip_blanks(rest) : "";
	struct maps_entry mapping = {
		.start = strtoull(columns[COLUMN_RANGE], &rest, 16),
		.offset = strtoull(columns[COLUMN_OFFSET], NULL, 16),
		.rights = columns[COLUMN_RIGHTS],
		.path = columns[COLUMN_PATH],
	};

	if (*rest != '-')
		return;
	mapping.end = strtoull(rest + 1, NULL, 16);
	visit->visitor(visit->context, &mapping);
}

bool maps_read(int root_fd, pid_t pid, maps_visitor *visit, void *context)
{
	struct lines lines = { .handle = parse_line,
			       .context = &(struct maps_visit){ visit, context },
			       .limit = 8 * KIB };
	int fd = files_open(root_fd, "proc/%d/maps", pid);
	bool succeeded = fd >= 0 && lines_read(&lines, fd, LIMIT_DEBUGFS_BYTES);

	lines_finish(&lines);
	files_close(&fd);
	return succeeded;
}
