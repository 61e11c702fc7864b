#include "tables/short_command.h"

#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "tables/format.h"

#define OMISSION " .."
/* This much must show after the start of a difference, since the last cell is the cut's mark. */
#define DIFFERENCE_CELLS 4

const char *short_command_source(const struct process *process)
{
	const char *command = format_command(process);

	for_each(ancestor, process->ancestors, process->ancestor_count) {
		if (!ancestor->command || !strstr(command, " -c from multiprocessing."))
			break;
		command = ancestor->command;
	}
	return command;
}

static const char *skip_folder(const char *word)
{
	const char *slash = memrchr(word, '/', strcspn(word, " "));

	return slash && slash[1] && slash[1] != ' ' ? slash + 1 : word;
}

static const char *skip_word(const char *word)
{
	return text_skip_blanks(word + strcspn(word, " "));
}

/* Returns the command from the name of its program, script or module on. */
static const char *find_program(const struct process *process)
{
	const char *program = skip_folder(short_command_source(process)), *word = program;

	if (!text_after(program, "python"))
		return program;
	do
		word = skip_word(word);
	while (word[0] == '-' && word[1] != 'c');
	return word[0] && word[0] != '-' ? skip_folder(word) : program;
}

/* Returns how many bytes @command shares with the most similar command of another job. */
static size_t measure_shared_start(const struct process_row *row, const char *command)
{
	size_t longest = 0;

	for_each(other, row->rows->items, row->rows->count) {
		const char *theirs = other->job == other ? find_program(other->process) : "";
		size_t length = 0;

		while (command[length] && command[length] == theirs[length])
			length++;
		if (other != row->job && command[length] != theirs[length])
			longest = MAX(longest, length);
	}
	return longest;
}

/*
 * Returns the earliest place after @from at which a word, or a part of a path, starts and from
 * which the difference at @shared still shows in @cells.
 */
static size_t find_restart(const char *command, size_t from, size_t shared, size_t cells)
{
	size_t restart = from;

	for (size_t i = MIN(shared, strlen(command) - 1); i > from; i--) {
		if (command[i - 1] != ' ' && command[i - 1] != '/')
			continue;
		if (restart != from && shared - i + DIFFERENCE_CELLS > cells)
			break;
		restart = i;
		if (command[i] == '-')
			break;
	}
	return restart;
}

struct strbuf short_command(const struct process_row *row, int cells)
{
	const char *command = find_program(row->process);
	size_t room = (size_t)MAX(cells, 0), name = strcspn(command, " ");
	size_t shared = strlen(command) > room ? measure_shared_start(row, command) : 0;
	size_t used = MIN(name, room / 2) + strlen(OMISSION);

	if (shared <= name || shared + DIFFERENCE_CELLS <= room || used >= room)
		return strbuf_format("%s", command);
	size_t restart = find_restart(command, name, shared, room - used);
	size_t needed = strlen(OMISSION) + strlen(command + restart), kept = MIN(name, room / 2);

	/* Whatever room the end leaves goes to the words that follow the program's name. */
	for (size_t end = name; end + 1 < restart && end + needed <= room; end++)
		if (command[end] == ' ')
			kept = end;
	return strbuf_format("%.*s" OMISSION "%s", (int)kept, command, command + restart);
}
