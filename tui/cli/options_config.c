/*
 * Applies the configuration file's entries to the settings. The backend (qos/config.h) splits the
 * file into keys and values; this file looks each key up in the table of options. cli/options.h
 * declares this file's functions.
 */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/options.h"
#include "qos/config.h"
#include "qos/limits.h"
#include "qos/match.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The file is for the two commands that keep running, so it has only their options. */
bool options_is_config_key(const struct option_row *row)
{
	return !row->command_line_only &&
	       (options_command_accepts(row, "console") || options_command_accepts(row, "serve"));
}

static bool reject_key(const char *key, struct error *error)
{
	const struct option_row *nearest = option_rows;

	for (const struct option_row *row = option_rows; row->name; row++) {
		if (strcmp(row->name, key) == 0)
			return error_set(error, STATUS_USAGE,
					 "'%s' is not a key; give --%s on the command line", key,
					 key);
		if (options_is_config_key(row) &&
		    text_distance(key, row->name) < text_distance(key, nearest->name))
			nearest = row;
	}
	/* A key that is far from the typed one means something else, and would mislead. */
	if (2 * text_distance(key, nearest->name) > MAX(strlen(key), strlen(nearest->name)))
		return error_set(error, STATUS_USAGE,
				 "unknown key '%.60s'; gputop-qos.conf(5) lists the keys "
				 "(a comment starts with #)",
				 key);
	return error_set(error, STATUS_USAGE,
			 "unknown key '%.60s'; the nearest is '%s' (a comment starts with #)", key,
			 match_correct_role_advice(key, nearest->name));
}

static bool is_named(const struct option_row *row, const char *key)
{
	return strcmp(row->name, key) == 0 || (row->letter && key[0] == row->letter && !key[1]);
}

/* Headings that differ only in letter case are one section. */
static struct service_settings *find_or_add_section(struct settings *settings, const char *name,
						    struct error *error)
{
	for_each(section, settings->services, settings->service_count)
		if (strcasecmp(section->name, name) == 0)
			return section;
	if (settings->service_count == LIMIT_SERVICE_SECTIONS) {
		error_set(error, STATUS_USAGE,
			  "there are more than the limit of %d services; leave out those that are "
			  "not on this node",
			  LIMIT_SERVICE_SECTIONS);
		return NULL;
	}
	struct service_settings *added = ARRAY_PUSH(settings->services, settings->service_count);

	added->name = memory_copy_text(name);
	return added;
}

/*
 * The keys that a service cannot have for itself apply to the node wherever they stand, as they
 * did when all headings meant nothing. Roles and latency inputs are the node's too, so `online`
 * and `latency` are set in both places.
 */
static bool set_in_section(struct settings *settings, const struct option_row *row,
			   const struct config_entry *entry, struct error *error)
{
	if (!options_is_service_key(row))
		return options_set(settings, row, entry->value, error);
	struct service_settings *section = find_or_add_section(settings, entry->service, error);
	bool is_shared = text_equal(row->name, "online") || text_equal(row->name, "latency");

	return section && options_set_for_service(section, row, entry->value, error) &&
	       (!is_shared || options_set(settings, row, entry->value, error));
}

static bool apply_config_entry(void *settings, const struct config_entry *entry,
			       struct error *error)
{
	const struct option_row *row = option_rows;

	while (row->name && !(options_is_config_key(row) && is_named(row, entry->key)))
		row++;
	if (!row->name)
		return reject_key(entry->key, error);
	if (entry->is_ambiguous && (row->type == OPTION_TEXT || row->type == OPTION_LIST))
		return error_set(
			error, STATUS_USAGE,
			"%s: what follows '%.60s' could be a comment or more of the value; "
			"put the value in double quotes",
			row->name, entry->value);
	return (entry->service ? set_in_section(settings, row, entry, error)
			       : options_set(settings, row, entry->value, error)) ||
	       error_prefix(error, "%s", row->name);
}

/* A released file may have any heading, so one that is nearly a service's only gets a warning. */
static bool apply_entry_and_warn(void *settings, const struct config_entry *entry,
				 struct error *error)
{
	if (entry->is_under_lookalike)
		for (const struct option_row *row = option_rows; row->name; row++)
			if (is_named(row, entry->key) && options_is_service_key(row))
				fprintf(stderr,
					"gputop-qos: '%s' applies to the whole node; to give it to "
					"one service, write its heading as [service NAME]\n",
					row->name);
	return apply_config_entry(settings, entry, error);
}

bool options_read_config(struct settings *settings, const char *path, struct error *error)
{
	return config_read(path, apply_entry_and_warn, settings, error);
}

bool options_read_config_fd(struct settings *settings, int fd, const char *path,
			    struct error *error)
{
	return config_read_fd(fd, path, apply_config_entry, settings, error);
}
