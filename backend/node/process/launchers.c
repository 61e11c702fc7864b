#include "node/process/launchers.h"

#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

/* pt_elastic is the name that torchrun gives itself. */
static const char *const launcher_programs[] = {
	"torchrun",
	"pt_elastic",
	"mpirun",
	"mpiexec",
	"hydra_pmi_proxy",
	"orterun",
	"orted",
	"prterun",
	"prted",
	"horovodrun",
	"deepspeed",
	"accelerate",
	"torch.distributed.run",
	"torch.distributed.launch",
	"deepspeed.launcher.launch",
	NULL,
};

/* These Slurm steps are a shell or a script, which may start unrelated work. */
static const char *const shell_steps[] = {
	".batch]",	     ".extern]", ".interactive]", "/step_batch", "/step_extern",
	"/step_interactive", NULL,
};

/* Copies the next word of *@command without its folder, and steps past it. False at the end. */
static bool next_word(const char **command, char word[LAUNCHERS_WORD_SIZE])
{
	const char *start = *command + strspn(*command, " ");
	const char *end = start + strcspn(start, " ");
	const char *slash = *start == '-' ? NULL : memrchr(start, '/', (size_t)(end - start));

	start = slash ? slash + 1 : start;
	text_format(word, LAUNCHERS_WORD_SIZE, "%.*s", (int)(end - start), start);
	*command = end;
	return word[0];
}

bool launchers_python_script(const char *command, char script[LAUNCHERS_WORD_SIZE])
{
	if (!command || !next_word(&command, script) || !text_after(script, "python"))
		return false;
	while (next_word(&command, script) && !text_after(script, "-c")) {
		if (script[0] != '-')
			return true;
		if (text_equal(script, "-W") || text_equal(script, "-X"))
			next_word(&command, script);
	}
	return false;
}

static bool is_launcher_program(const char *name)
{
	for (const char *const *program = launcher_programs; *program; program++)
		if (text_equal(name, *program))
			return true;
	/* Debian adds the implementation to the name, as in mpirun.openmpi. */
	return name && (text_after(name, "mpirun.") || text_after(name, "mpiexec."));
}

static bool names_shell_step(const char *text)
{
	for (const char *const *step = shell_steps; text && *step; step++)
		if (strstr(text, *step))
			return true;
	return false;
}

static bool is_launcher(const char *name, const char *command, const char *rank_cgroup)
{
	char script[LAUNCHERS_WORD_SIZE];

	if (text_equal(name, "slurmstepd"))
		return !names_shell_step(command) && !names_shell_step(rank_cgroup);
	return is_launcher_program(name) ||
	       (launchers_python_script(command, script) && is_launcher_program(script));
}

struct opt_int launchers_find(const struct process *process)
{
	struct opt_int launcher = { 0 };

	if (is_launcher(process->name, process->command, process->cgroup))
		launcher = known_int(process->id.pid);
	for_each(ancestor, process->ancestors, process->ancestor_count)
		if (is_launcher(ancestor->name, ancestor->command, process->cgroup))
			launcher = known_int(ancestor->id.pid);
	return launcher;
}
