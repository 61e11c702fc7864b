/* The guest as the soak sees it: its processes, and the fake hardware's view of them. */
#ifndef SOAK_NODE_H
#define SOAK_NODE_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/procfs.h"

#define NODE_BYSTANDER "bystander"
#define NODE_KFD_PROCESSES "/sys/class/kfd/kfd/proc"
#define NODE_CONTROL_FOLDER "/run/gputop-qos-control"

/* What the guest has that some faults need. */
struct node_kind {
	bool is_gfx11, has_secondary_contexts;
};

struct soak_child {
	pid_t pid; /* 0 if it was never started */
	bool has_ended;
	int status; /* as from waitpid() */
};

/* Starts a program from PATH in a session of its own. */
struct soak_child node_start(char *const *arguments, const char *output, const char *errors);
/* On a new terminal, whose other end is returned. */
struct soak_child node_start_on_terminal(char *const *arguments, int *terminal_fd);
/* A GPU process that must never be touched. With @pid, under that pid, if it is free. */
struct soak_child node_start_bystander(unsigned gpu, pid_t pid);
bool node_has_ended(struct soak_child *child);
/* False if it has ended. */
bool node_signal(struct soak_child *child, int signal);
/* Kills its process group, and waits for it to end unless a tracer is in the way. */
void node_discard(struct soak_child *child);

bool node_read_stat(pid_t pid, struct procfs_stat *stat);
pid_t node_tracer(pid_t pid);
/* A start time of 0 if there is no such process, or only its zombie. */
struct process_id node_identify(pid_t pid);
struct process_id node_first_child(pid_t pid);
bool node_is_alive(struct process_id id);
/* Returns false, and signals nobody, if that process has gone. */
bool node_signal_process(struct process_id id, int signal);
/* Where in the kernel each of its threads is. */
void node_print_stacks(pid_t pid);
/* Prints the queues that are on the GPU, and every process that has opened the driver. */
void node_print_gpu_users(unsigned gpu);
struct node_kind node_find_kind(void);
unsigned node_gpu_count(void);
bool node_is_listed_by_driver(pid_t pid);
unsigned node_queues(pid_t pid);
unsigned node_mapped_queues(unsigned gpu, pid_t pid);
/* Removes what it can, since a running program may add a file meanwhile. */
void node_remove_folder(const char *path);
/* False if the module refuses, as it does a fault on a process with nothing mapped. */
bool node_set_knob(const char *name, long value);
/* Switches the driver between the two ptrace rules, and makes the holders forget the old one. */
void node_set_ptrace_rule(bool is_strict);

#endif
