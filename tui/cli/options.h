/*
 * Every option is one row of a table, from which the command line, the configuration file and
 * --help all work. A row says where in struct settings its value goes, and how it is parsed.
 *
 * The table is in options_table.c. options.c parses values, and options_config.c reads the file.
 */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "qos/error.h"
#include "qos/settings.h"

/* The comment on each type gives the C type of its member of struct settings. */
enum option_type {
	OPTION_FLAG,	 /* bool */
	OPTION_TEXT,	 /* char * */
	OPTION_LIST,	 /* struct text_list; repeatable */
	OPTION_NUMBER,	 /* int, from min to max */
	OPTION_CHOICE,	 /* int: the word's index in `value`, such as "auto|always|never" */
	OPTION_DURATION, /* int64_t nanoseconds, from min to max; "none" if max is TIME_NEVER */
	OPTION_SECONDS,	 /* as OPTION_DURATION, but a bare number means seconds */
	OPTION_SIGNALS,	 /* uint64_t, with bit N-1 for signal N; repeatable */
};

struct option_row {
	const char *name;
	char letter; /* the short form, or 0 */
	enum option_type type;
	size_t offset;	      /* of its member of struct settings */
	const char *value;    /* what the help calls its value */
	const char *fallback; /* the default, as text; NULL leaves the member zero */
	int64_t min, max;
	const char *commands; /* the subcommands that accept it, between spaces; NULL for all */
	const char *help;
	bool command_line_only; /* the configuration file may not set it */
	bool reloads;		/* a running `serve` accepts a change, so it needs no restart */
	/*
	 * This optional check runs as the value is read, so that an error can name the option or
	 * the line.
	 */
	bool (*check)(const char *text, struct error *error);
};

/* The table ends in a row whose name is NULL. */
extern const struct option_row option_rows[];

/*
 * Initializes @settings with the defaults. options_release() frees the text that it comes to own.
 */
void options_set_defaults(struct settings *settings);
void options_release(struct settings *settings);

/*
 * Parses @text and stores it in @settings. @text is NULL for a flag without a value. The error does
 * not name the option, because the caller knows how the user wrote it.
 */
bool options_set(struct settings *settings, const struct option_row *row, const char *text,
		 struct error *error);

/* Returns whether a [service NAME] section can have a value of its own for the option. */
bool options_is_service_key(const struct option_row *row);
/* Does for such an option and one section what options_set() does for the node. */
bool options_set_for_service(struct service_settings *section, const struct option_row *row,
			     const char *text, struct error *error);
/* Takes every section's own `governor` away. */
void options_clear_service_policies(struct settings *settings);

/* Returns the row whose name is most like @name, for "did you mean", or NULL if none is close. */
const struct option_row *options_nearest(const char *name);

/* Returns whether @name is one of @names, which are given between spaces. */
bool options_list_contains(const char *names, const char *name);
/* Returns whether the subcommand named @command accepts the option. */
bool options_command_accepts(const struct option_row *row, const char *command);

/* Returns whether the configuration file may set the option. */
bool options_is_config_key(const struct option_row *row);
/* Applies the configuration file at @path to @settings. An error names the file and the line. */
bool options_read_config(struct settings *settings, const char *path, struct error *error);
/* Does what options_read_config() does from @fd, and closes it. */
bool options_read_config_fd(struct settings *settings, int fd, const char *path,
			    struct error *error);

#endif
