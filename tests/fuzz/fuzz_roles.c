/* Fuzzes the reader of published role rules. The input is the file that another console wrote. */
#include <poll.h>

#include "control/roles/shared_rules.h"
#include "fuzz.h"
#include "hold/protocol/hold_socket.h"
#include "qos/memory.h"
#include "qos/text.h"

static const struct process_id self = { 5, 50 }, other = { 7, 70 };

__typeof__(poll) __wrap_poll;

/* The reader pauses before it tries a bad file again, which would slow down most inputs. */
int __wrap_poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
	(void)fds;
	(void)timeout_ms;
	assert(count == 0);
	return 0;
}

static int make_tree(const char *input)
{
	int root_fd = fuzz_open_tree();

	scratch_tree_add_process(self, 0, "gputop-qos", "", "");
	scratch_tree_add_process(other, 0, "gputop-qos", "", "");
	scratch_tree_link(&(CONTROL_FOLDER "/7-70.roles")[1], input);
	return root_fd;
}

/* Checks that another program reads back exactly the rules that we publish. */
static void check_round_trip(int root_fd, const struct rules *rules)
{
	struct rules again = { 0 };
	struct error error;

	assert(shared_rules_publish(root_fd, -1, self, rules, &error));
	assert(shared_rules_read_all(root_fd, -1, other, &again, &error) &&
	       again.count == rules->count);
	for (size_t i = 0; i < again.count; i++)
		assert(again.items[i].precedence == rules->items[i].precedence &&
		       text_equal(match_text(again.items[i].match),
				  match_text(rules->items[i].match)));
	rules_clear(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static struct ancestor parent = {
		{ 20, 200 }, "torchrun", "python -m torchrun", .user = "ann"
	};
	static const struct process process = {
		.id = { 30, 300 },
		.name = "python",
		.command = "python train.py",
		.uid = { true, 1000 },
		.cgroup = "/system.slice/slurmstepd.scope/job_8812/step_0",
		.ancestors = &parent,
		.ancestor_count = 1,
	};
	static int root_fd = -1;
	const char *input = fuzz_file(bytes, size);
	struct rules rules = { 0 };
	struct error error = { 0 };

	if (root_fd < 0)
		root_fd = make_tree(input);
	shared_rules_read_all(root_fd, -1, self, &rules, &error);
	fuzz_check_clean(error.text);
	const struct rule *best = rules_decide(&rules, &process, &(struct system_units){ 0 }, NULL);

	for_each(rule, rules.items, rules.count)
		assert(!match_covers(rule->match, &process) ||
		       (best && best->precedence >= rule->precedence));
	check_round_trip(root_fd, &rules);
	rules_clear(&rules);
	return 0;
}
