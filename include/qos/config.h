/* The syntax of the configuration file. What its keys mean is up to the caller. */
#ifndef QOS_CONFIG_H
#define QOS_CONFIG_H

#include "qos/error.h"

#define CONFIG_PATH "/etc/gputop-qos.conf"

struct config_entry {
	const char *key;   /* in lower case, with '-' for '_' */
	const char *value; /* NULL for a key on its own */
	/* The value is unquoted and was followed by " #" or " ;", which may have been part of it.
	 */
	bool is_ambiguous;
};

typedef bool config_handler(void *context, const struct config_entry *entry, struct error *error);

/* Stops at the first error, and puts "FILE:LINE: " in front of it. */
bool config_read(const char *path, config_handler *handle, void *context, struct error *error);
/* Likewise from @fd, which it closes. A negative one stands for the failure in errno. */
bool config_read_fd(int fd, const char *path, config_handler *handle, void *context,
		    struct error *error);

#endif
