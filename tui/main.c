#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/output.h"
#include "cli/usage.h"
#include "commands/commands.h"
#include "qos/config.h"

/* Otherwise a file that we open could take a closed stream's number, and get its output. */
static void fill_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
}

/* The demo keeps clear of this machine's file, and one that we may not read is left out. */
static const char *choose_config(const struct settings *given)
{
	if (given->config || given->demo)
		return given->config;
	if (access(CONFIG_PATH, R_OK) == 0)
		return CONFIG_PATH;
	if (errno != ENOENT)
		fprintf(stderr, "gputop-qos: going on without " CONFIG_PATH ": %s\n",
			strerror(errno));
	return NULL;
}

/* Replaces @settings with the file's, and the command line's on top of those. */
static bool add_config(const struct arguments *arguments, struct settings *settings,
		       struct error *error)
{
	const char *path = choose_config(settings);
	struct settings merged;

	options_set_defaults(&merged);
	if ((path && !options_read_config(&merged, path, error)) ||
	    !arguments_apply(arguments, &merged, error)) {
		options_release(&merged);
		return false;
	}
	options_release(settings);
	*settings = merged;
	return true;
}

static int run(struct arguments *arguments, struct settings *settings, struct error *error)
{
	if (!arguments_apply(arguments, settings, error))
		return (int)error->status;
	if (settings->help) {
		usage_print(commands, arguments->command);
		return STATUS_DONE;
	}
	if (settings->version) {
		puts("gputop-qos " VERSION);
		return STATUS_DONE;
	}
	if (settings->replay && !arguments->command->replays) {
		error_set(error, STATUS_REFUSED,
			  "'%s' needs a node, and a recording is none; leave out --replay",
			  arguments->command->name);
		return STATUS_REFUSED;
	}
	/* Before the file is read: its `record` is meant for the live node. */
	if (settings->replay && settings->record) {
		error_set(error, STATUS_USAGE,
			  "--replay records nothing; leave out --record, or copy the file");
		return STATUS_USAGE;
	}
	if (!arguments->command->ignores_config && !add_config(arguments, settings, error)) {
		if (!arguments->command->survives_bad_config)
			return (int)error->status;
		fprintf(stderr, "gputop-qos: going on without the configuration: %s\n",
			error->text);
		*error = (struct error){ 0 };
	}
	arguments->invocation.settings = settings;
	return arguments->command->run(&arguments->invocation, error);
}

/* A reader that has had enough, such as head, is no failure. */
static bool flush_output(struct error *error)
{
	int failure = output_flush();

	if (!failure || failure == EPIPE)
		return true;
	return error_set(error, STATUS_FAILED, "cannot write the output: %s", strerror(failure));
}

int main(int argc, char **argv)
{
	struct arguments arguments;
	struct settings settings;
	struct error error = { 0 };
	int status = STATUS_USAGE;

	fill_closed_streams();
	/* Only the character set: numbers keep their decimal point in every locale. */
	setlocale(LC_CTYPE, "");
	signal(SIGPIPE, SIG_IGN);
	options_set_defaults(&settings);
	if (arguments_parse(&arguments, commands, argc, argv, &error))
		status = run(&arguments, &settings, &error);
	if (status == STATUS_DONE && !flush_output(&error))
		status = STATUS_FAILED;
	if (status != STATUS_DONE && error.text[0])
		fprintf(stderr, "gputop-qos: %s\n", error.text);
	arguments_release(&arguments);
	options_release(&settings);
	return status;
}
