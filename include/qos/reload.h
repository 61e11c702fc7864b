/*
 * The command `reload`, and what `serve` must supply for it. The backend decides when the
 * configuration file is read again (backend/monitor/reload.c), but only tui/cli knows the options.
 */
#ifndef QOS_RELOAD_H
#define QOS_RELOAD_H

#include "qos/settings.h"
#include "qos/strbuf.h"

/* The sampler's thread calls read(). Any thread may call release(). */
struct settings_reader {
	const char *path; /* the configuration file, or NULL for a demo without one */
	const void *context;
	/*
	 * Returns the settings of the file in @fd, which it closes, overridden by the command line.
	 * It lists in @changes the keys that differ from @present. It returns NULL, with @error
	 * set, if the file is bad or one of those keys needs a restart.
	 */
	struct settings *(*read)(const struct settings_reader *reader, int fd,
				 const struct settings *present, struct strbuf *changes,
				 struct error *error);
	void (*release)(struct settings *settings);
};

/*
 * Has the node's `serve` reload, and waits until it has. Returns its report, which the caller
 * frees, or NULL with @error set. The code is in backend/control/admin/admin_client.c.
 */
char *admin_client_reload(const struct settings *settings, struct error *error);

#endif
