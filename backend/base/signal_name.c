/* Holds the table of signal names, and reads and writes them. qos/signal_name.h declares this. */
#include "qos/signal_name.h"

#include <ctype.h>
#include <signal.h>
#include <strings.h>

#include "qos/memory.h"
#include "qos/text.h"

#define REAL_TIME_NAME_LENGTH 5 /* of RTMIN and of RTMAX */

/* A signal with two names is shown by the first. */
static const struct {
	const char *name;
	int number;
} names[] = {
	{ "HUP", SIGHUP },   { "INT", SIGINT },	  { "QUIT", SIGQUIT },	   { "ILL", SIGILL },
	{ "TRAP", SIGTRAP }, { "ABRT", SIGABRT }, { "BUS", SIGBUS },	   { "FPE", SIGFPE },
	{ "KILL", SIGKILL }, { "USR1", SIGUSR1 }, { "SEGV", SIGSEGV },	   { "USR2", SIGUSR2 },
	{ "PIPE", SIGPIPE }, { "ALRM", SIGALRM }, { "TERM", SIGTERM },	   { "STKFLT", SIGSTKFLT },
	{ "CHLD", SIGCHLD }, { "CONT", SIGCONT }, { "STOP", SIGSTOP },	   { "TSTP", SIGTSTP },
	{ "TTIN", SIGTTIN }, { "TTOU", SIGTTOU }, { "URG", SIGURG },	   { "XCPU", SIGXCPU },
	{ "XFSZ", SIGXFSZ }, { "PROF", SIGPROF }, { "VTALRM", SIGVTALRM }, { "WINCH", SIGWINCH },
	{ "IO", SIGIO },     { "PWR", SIGPWR },	  { "SYS", SIGSYS },	   { "IOT", SIGABRT },
	{ "POLL", SIGIO },   { "CLD", SIGCHLD },
};

/* Returns the number of RTMIN, RTMIN+n, RTMAX or RTMAX-n, or 0 if @name is none of them. */
static int find_real_time_signal(const char *name)
{
	bool counts_up = strncasecmp(name, "RTMIN", REAL_TIME_NAME_LENGTH) == 0;
	int64_t offset = 0;

	if (!counts_up && strncasecmp(name, "RTMAX", REAL_TIME_NAME_LENGTH) != 0)
		return 0;
	const char *rest = name + REAL_TIME_NAME_LENGTH;

	if (*rest && (*rest != (counts_up ? '+' : '-') || !isdigit((unsigned char)rest[1]) ||
		      !text_to_int(rest + 1, 0, SIGRTMAX - SIGRTMIN, &offset)))
		return 0;
	return counts_up ? SIGRTMIN + (int)offset : SIGRTMAX - (int)offset;
}

/* Returns the number that @text stands for, or 0 if it is no signal. */
static int find_signal(const char *text)
{
	const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
	int64_t number;

	if (text_to_int(text, 1, SIGNAL_LAST, &number))
		return (int)number;
	for_each(entry, names, ARRAY_SIZE(names))
		if (strcasecmp(entry->name, name) == 0)
			return entry->number;
	return find_real_time_signal(name);
}

bool signal_name_parse(const char *text, int *number, struct error *error)
{
	*number = find_signal(text);
	if (!*number)
		return error_set(error, STATUS_USAGE,
				 "'%.60s' is not a signal; give one name such as USR1, one of "
				 "RTMIN to RTMIN+%d, or one number from 1 to %d",
				 text, SIGRTMAX - SIGRTMIN, SIGNAL_LAST);
	if (*number == SIGKILL || *number == SIGSTOP)
		return error_set(error, STATUS_USAGE,
				 "a job cannot handle %s, which works on a held job as it is; give "
				 "the signal that warns the job, such as USR1",
				 signal_name_format(*number).text);
	return true;
}

struct strbuf signal_name_format(int number)
{
	for_each(entry, names, ARRAY_SIZE(names))
		if (entry->number == number)
			return strbuf_format("SIG%s", entry->name);
	if (number >= SIGRTMIN && number <= SIGRTMAX)
		return strbuf_format("SIGRTMIN+%d", number - SIGRTMIN);
	return strbuf_format("signal %d", number);
}
