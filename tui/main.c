/*
 * The entry point of gputop-qos. It parses the command line, merges it with the configuration file,
 * and runs one subcommand from commands/. It also prints that command's error, if there is one. No
 * other file calls into this one, so it has no header.
 */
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

/*
 * Opens /dev/null in place of a closed stdin, stdout or stderr. Otherwise a file that we open later
 * could get that descriptor's number, and receive the stream's output.
 */
static void fill_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
}

/*
 * Returns the configuration file to read, or NULL for none. The demo ignores this machine's file.
 * If the default file exists but we may not read it, we warn and go on.
 */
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

/* Replaces @settings with the values of the configuration file, overridden by the command line. */
static bool merge_config(const struct arguments *arguments, struct settings *settings,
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

/*
 * `resume --all` is the panic button. It does not read the configuration file, so that neither a
 * slow file system nor a costly regex in the file can delay it.
 */
static bool needs_config(const struct command *command, const struct settings *settings)
{
	return !command->ignores_config && !(command == &resume_command && settings->all);
}

static int run_command(struct arguments *arguments, struct settings *settings, struct error *error)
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
	/*
	 * This check precedes the configuration file, whose `record` key is no error with --replay.
	 */
	if (settings->replay && settings->record) {
		error_set(error, STATUS_USAGE,
			  "--replay records nothing; leave out --record, or copy the file");
		return STATUS_USAGE;
	}
	if (needs_config(arguments->command, settings) &&
	    !merge_config(arguments, settings, error)) {
		if (!arguments->command->survives_bad_config)
			return (int)error->status;
		fprintf(stderr, "gputop-qos: going on without the configuration: %s\n",
			error->text);
		*error = (struct error){ 0 };
	}
	arguments->invocation.settings = settings;
	arguments->invocation.arguments = arguments;
	return arguments->command->run(&arguments->invocation, error);
}

/* EPIPE is not a failure: it only means that a reader such as head has read enough. */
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
	/*
	 * Only the character set follows the locale, so that numbers always have a decimal point.
	 */
	setlocale(LC_CTYPE, "");
	signal(SIGPIPE, SIG_IGN);
	options_set_defaults(&settings);
	if (arguments_parse(&arguments, commands, argc, argv, &error))
		status = run_command(&arguments, &settings, &error);
	if (status == STATUS_DONE && !flush_output(&error))
		status = STATUS_FAILED;
	if (status != STATUS_DONE && error.text[0])
		fprintf(stderr, "gputop-qos: %s\n", error.text);
	arguments_release(&arguments);
	options_release(&settings);
	return status;
}
