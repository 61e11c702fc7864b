/*
 * What the operator asked for, on the command line and in the configuration file. The table in
 * tui/cli/options_table.c fills it in, and says which option sets each member. The backend never
 * changes it: its parts read the one copy that monitor/run_settings.h makes at start-up. A
 * reload (monitor/reload.h) hands a new one to the few parts whose settings may change.
 */
#ifndef QOS_SETTINGS_H
#define QOS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text_list {
	char **items;
	size_t count;
};

/* Returns whether both have the same texts in the same order. The code is in base/text.c. */
bool text_list_equal(const struct text_list *one, const struct text_list *other);

/* When KFD's `mqds` file is read. MQDS_AUTO reads it only when that is known to be safe. */
enum mqds_mode {
	MQDS_AUTO,
	MQDS_ALWAYS,
	MQDS_NEVER
};

/* What a job is: related ranks, or also everything under one Slurm job, pod or container. */
enum job_grouping {
	GROUP_RANKS,
	GROUP_LABEL
};

/* The options of the command that measures RDMA round trips. */
struct probe_settings {
	char *connect, *device;
	int qps, size, round_trips, gid_index;
};

/* The kind of online service that `simulate` models. */
enum workload {
	WORKLOAD_LLM,
	WORKLOAD_SHORT
};

/* The options of `simulate`. */
struct simulation_settings {
	char *trace, *policy;
	int every;
	int64_t toggle_cost_ns;
	int workload; /* enum workload */
};

/* A [service NAME] section. Its `online` and `latency` are also in the node's lists. */
struct service_settings {
	char *name;
	struct text_list online, latency, slo;
	char *governor; /* NULL for the node's */
};

/* A text member is NULL unless its option was given. */
struct settings {
	/* Where the data comes from. */
	bool demo;
	char *root, *replay;
	int64_t refresh_ns; /* the time between two snapshots (--delay) */
	int mqds;	    /* enum mqds_mode */

	/* Roles and holds. */
	struct text_list online, offline;
	int grouping;		  /* enum job_grouping */
	int64_t max_hold_ns;	  /* 0 to choose by the job; TIME_NEVER for none */
	int grace;		  /* thousands of GPU cycles for waves to finish at a suspend */
	uint64_t release_signals; /* further signals to a job that end its hold: bit N-1 for N */
	bool readonly;

	struct service_settings *services;
	size_t service_count;

	/* Latency. */
	struct text_list latency, latency_regex, latency_metric, slo;
	char *latency_token_file, *latency_ca_file;
	int64_t window_ns; /* how far back the latency statistics reach */

	/* The governor. */
	char *governor;
	int64_t linger_ns;
	int64_t min_run_ns; /* 0 to choose by the job */
	bool govern_rdma, dry_run;
	bool dry_run_is_configured; /* `dry-run` came from the file, not the command line */
	char *gate_group, *gate_socket;

	/* Outputs. */
	char *status_group;
	char *record, *listen;
	bool record_is_configured; /* `record` came from the file, not the command line */
	int record_limit_mib;	   /* 0 unless given */
	char *history;
	int history_days; /* 0 for no history */

	/* The screen. */
	bool ascii;

	/* For single commands. */
	bool json;
	bool command_lines, kernels;
	int count; /* 0 unless given */
	bool only, all;
	char *since, *until;
	int64_t for_ns; /* 0 unless given; TIME_NEVER for none */
	int gpu;
	bool yes;
	struct probe_settings probe;
	struct simulation_settings simulation;
	bool help, version;
	char *config;
};

#endif
