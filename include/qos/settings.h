/* What the operator asked for. The table of options fills it; the backend only reads it. */
#ifndef QOS_SETTINGS_H
#define QOS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text_list {
	char **items;
	size_t count;
};

enum mqds_mode {
	MQDS_AUTO,
	MQDS_ALWAYS,
	MQDS_NEVER
};

/* Text is NULL unless given. */
struct settings {
	/* Where the data comes from. */
	bool demo;
	char *root;
	int64_t refresh_ns;
	int mqds; /* enum mqds_mode */

	/* Roles and holds. */
	struct text_list online, offline;
	int64_t max_hold_ns; /* 0 to choose by the job; TIME_NEVER for none */
	int grace;
	bool readonly;

	/* Latency. */
	struct text_list latency, latency_regex;
	int64_t window_ns;

	/* The screen. */
	bool ascii;

	/* For single commands. */
	bool json;
	bool command_lines;
	int count; /* 0 unless given */
	bool only, all;
	int64_t for_ns; /* 0 unless given; TIME_NEVER for none */
	bool help, version;
	char *config;
};

#endif
