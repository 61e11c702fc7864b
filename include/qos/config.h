/*
 * Reads the configuration file, which has a "key = value" on each line. This covers only the
 * syntax: what a key means is up to the caller.
 */
#ifndef QOS_CONFIG_H
#define QOS_CONFIG_H

#include "qos/error.h"

#define CONFIG_PATH "/etc/gputop-qos.conf"
#define CONFIG_MAX_MIB 1

struct config_entry {
	const char *service; /* the NAME of the [service NAME] heading above it, or NULL */
	const char *key;     /* in lower case, with '-' for '_' */
	const char *value;   /* NULL for a key on its own */
	/*
	 * The value has no quotes and was cut at " #" or " ;". That was read as the start of a
	 * comment, but may have been meant as part of the value.
	 */
	bool is_ambiguous;
	/* The heading above it is like [service:NAME], which looks like a section but is none. */
	bool is_under_lookalike;
};

/* A handler gets each entry in turn. It returns false, with @error set, to refuse the file. */
typedef bool config_handler(void *context, const struct config_entry *entry, struct error *error);

/* Reads the file. It stops at the first error, and puts "FILE:LINE: " in front of it. */
bool config_read(const char *path, config_handler *handle, void *context, struct error *error);
/*
 * Does what config_read() does from @fd, and closes it. @fd may be the -1 of an open() that has
 * just failed; errno is then reported.
 */
bool config_read_fd(int fd, const char *path, config_handler *handle, void *context,
		    struct error *error);

#endif
