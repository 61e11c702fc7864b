/*
 * Parses the "key = value" lines of the configuration file: see qos/config.h.
 *
 * The inih library is not used, because it silently cuts long lines, and cuts values at " ;". A
 * role's regex can be long and can contain that.
 */
#include "qos/config.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>

#include "base/files.h"
#include "base/lines.h"
#include "qos/memory.h"
#include "qos/text.h"

#define SERVICE_HEADING "service"

struct config_parser {
	const char *path;
	config_handler *handle;
	void *context;
	struct lines lines;
	char service[LIMIT_SERVICE_NAME_BYTES + 1]; /* empty outside a [service NAME] section */
	bool is_under_lookalike;
	struct error *error;
	bool failed;
};

static bool is_comment_or_end(const char *text)
{
	text += strspn(text, " \t");
	return !*text || *text == '#' || *text == ';';
}

/*
 * A quoted value ends at the first matching quote that only a comment follows. An unquoted one ends
 * at " #" or " ;".
 */
static bool parse_value(char *text, struct config_entry *entry, struct error *error)
{
	if (*text == '"' || *text == '\'') {
		char *end = strchr(text + 1, *text);

		while (end && !is_comment_or_end(end + 1))
			end = strchr(end + 1, *text);
		if (!end)
			return error_set(error, STATUS_USAGE,
					 "the value's quote is not closed; end it with %c", *text);
		*end = '\0';
		entry->value = text + 1;
		return true;
	}
	for (char *at = text; *at && !entry->is_ambiguous; at++) {
		entry->is_ambiguous =
			isblank((unsigned char)at[0]) && (at[1] == '#' || at[1] == ';');
		if (entry->is_ambiguous)
			*at = '\0';
	}
	entry->value = text_trim(text);
	return true;
}

static char *strip_quotes(char *text)
{
	size_t length = strlen(text);

	if (length < 2 || !strchr("\"'", *text) || text[length - 1] != *text)
		return text;
	text[length - 1] = '\0';
	return text_trim(text + 1);
}

/* Tells whether a heading names a service as TOML or other INI files would. */
static bool looks_like_service_heading(const char *heading)
{
	static const char *const starts[] = { "service:", "service=", "service.", "services." };

	for_each(start, starts, ARRAY_SIZE(starts))
		if (strncasecmp(heading, *start, strlen(*start)) == 0)
			return true;
	return false;
}

/* A heading that names no service, such as [roles], is there for people and ends a section. */
static bool parse_heading(struct config_parser *parser, char *line, struct error *error)
{
	char *bracket = strchr(line, ']');
	size_t length = strlen(SERVICE_HEADING);

	if (!bracket || !is_comment_or_end(bracket + 1))
		return error_set(error, STATUS_USAGE,
				 "a heading stands alone on its line, as in [roles]");
	*bracket = '\0';
	char *text = text_trim(line + 1);

	parser->service[0] = '\0';
	parser->is_under_lookalike = looks_like_service_heading(text);
	if (strncasecmp(text, SERVICE_HEADING, length) != 0 ||
	    !isblank((unsigned char)text[length]))
		return true;
	const char *name = strip_quotes(text_trim(text + length));

	if (!*name || strlen(name) > LIMIT_SERVICE_NAME_BYTES)
		return error_set(error, STATUS_USAGE,
				 "a service's name has from 1 to %d bytes; choose another",
				 LIMIT_SERVICE_NAME_BYTES);
	text_format(parser->service, sizeof(parser->service), "%s", name);
	return true;
}

static bool parse_line(struct config_parser *parser, char *line, struct error *error)
{
	struct config_entry entry = { .service = parser->service[0] ? parser->service : NULL,
				      .is_under_lookalike = parser->is_under_lookalike };

	if (is_comment_or_end(line))
		return true;
	if (*line == '[')
		return parse_heading(parser, line, error);
	line += strspn(line, "-");
	size_t key_length = strcspn(line, "=: \t");
	char *rest = line + key_length + strspn(line + key_length, " \t");
	bool has_separator = *rest == '=' || *rest == ':';

	if (!key_length)
		return error_set(error, STATUS_USAGE, "the key is missing; write key = value");
	if ((has_separator || !is_comment_or_end(rest)) &&
	    !parse_value(text_trim(rest + has_separator), &entry, error))
		return false;
	line[key_length] = '\0';
	for (char *at = line; *at; at++)
		*at = *at == '_' ? '-' : (char)tolower((unsigned char)*at);
	entry.key = line;
	return parser->handle(parser->context, &entry, error);
}

static bool check_line(const char *line, size_t length, struct error *error)
{
	if (!line)
		return error_set(error, STATUS_USAGE,
				 "the line is longer than the limit of %zu KiB; shorten it",
				 LIMIT_LINE_BYTES / KIB);
	if (strlen(line) != length)
		return error_set(error, STATUS_USAGE,
				 "the file is UTF-16 or not text; save it as UTF-8");
	if (strchr(line, '\r'))
		return error_set(error, STATUS_USAGE,
				 "lines end in a bare carriage return; save them with LF or CRLF");
	return true;
}

static void handle_line(void *context, char *line, size_t length)
{
	struct config_parser *parser = context;

	if (parser->failed || (check_line(line, length, parser->error) &&
			       parse_line(parser, text_trim_pasted(line), parser->error)))
		return;
	parser->failed = true;
	error_prefix(parser->error, "%s:%zu", parser->path, parser->lines.number);
}

bool config_read(const char *path, config_handler *handle, void *context, struct error *error)
{
	return config_read_fd(open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), path, handle, context,
			      error);
}

bool config_read_fd(int fd, const char *path, config_handler *handle, void *context,
		    struct error *error)
{
	struct config_parser parser = { path, handle, context, .error = error };

	parser.lines = (struct lines){ .handle = handle_line,
				       .context = &parser,
				       .limit = LIMIT_LINE_BYTES };
	int cause = fd >= 0 && lines_read(&parser.lines, fd, CONFIG_MAX_MIB * MIB) ? 0 : errno;

	files_close(&fd);
	if (cause)
		lines_discard(&parser.lines);
	else
		lines_finish(&parser.lines);
	if (parser.failed || !cause)
		return !parser.failed;
	if (cause == EFBIG)
		return error_set(error, STATUS_USAGE,
				 "%s is larger than the limit of %d MiB; is it the right file?",
				 path, CONFIG_MAX_MIB);
	return error_set(error, STATUS_USAGE, "cannot read %s: %s; check its path and permissions",
			 path, strerror(cause));
}
