#ifndef QOS_CAPTURE_H
#define QOS_CAPTURE_H

#include "qos/error.h"
#include "qos/settings.h"

/* In a capture: the live snapshot, for what no file of the kernel's holds. */
#define CAPTURE_SNAPSHOT "snapshot.json"

struct capture_request {
	const struct settings *settings;
	const char *folder;
	/* Gets "cause; fix" for each piece that is left out. */
	void (*warn)(const char *text);
};

struct capture_summary {
	size_t gpus, processes, files, bytes, missing_count;
	bool is_owned_by_root; /* the user behind sudo may not write there */
};

/* A piece that cannot be read is no failure; one that cannot be written is. */
bool capture_save(const struct capture_request *request, struct capture_summary *summary,
		  struct error *error);

#endif
