/* The one table of options. It feeds the command line, the configuration file and the help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "qos/error.h"
#include "qos/settings.h"

enum option_type {
	OPTION_FLAG,	 /* bool */
	OPTION_TEXT,	 /* char * */
	OPTION_LIST,	 /* struct text_list; repeatable */
	OPTION_NUMBER,	 /* int, from min to max */
	OPTION_CHOICE,	 /* int: the place of the word in `value`, as in "auto|always|never" */
	OPTION_DURATION, /* int64_t nanoseconds, from min to max; "none" if max is TIME_NEVER */
	OPTION_SECONDS,	 /* likewise, but a bare number is seconds */
};

struct option_row {
	const char *name;
	char letter;
	enum option_type type;
	size_t offset;	   /* in struct settings */
	const char *value; /* its name in the help */
	const char *fallback;
	int64_t min, max;
	const char *commands; /* those that take it, separated by spaces; NULL for all */
	const char *help;
	bool command_line_only;
	/* Refuses bad text where it is given, so that the error can say where that was. */
	bool (*check)(const char *text, struct error *error);
};

/* Ends in a row without a name. */
extern const struct option_row option_rows[];

void options_set_defaults(struct settings *settings);
void options_release(struct settings *settings);

/* @text is NULL for a flag that is simply given. The error does not name the option. */
bool options_set(struct settings *settings, const struct option_row *row, const char *text,
		 struct error *error);

/* The row whose name is most like @name, if any is close. */
const struct option_row *options_nearest(const char *name);

bool options_command_accepts(const struct option_row *row, const char *command);

/* Whether the configuration file may set it. */
bool options_is_config_key(const struct option_row *row);
bool options_read_config(struct settings *settings, const char *path, struct error *error);

#endif
