/*
 * The `capture` command: it copies the files of /proc and /sys that gputop-qos reads into a folder,
 * which `--root FOLDER` can then show on any machine.
 */
#ifndef QOS_CAPTURE_H
#define QOS_CAPTURE_H

#include "qos/error.h"
#include "qos/settings.h"

/* This file of a capture holds a live snapshot, for the data that is in no file of the kernel's. */
#define CAPTURE_SNAPSHOT "snapshot.json"

struct capture_request {
	const struct settings *settings;
	const char *folder;
	/* This is called with "cause; fix" for each thing that is left out. */
	void (*warn)(const char *text);
};

struct capture_summary {
	size_t gpus, processes, files, bytes, missing_count;
	bool is_owned_by_root; /* because the user who ran sudo may not write there */
};

/* Writes the capture. What cannot be read is only noted, but a failure to write fails the call. */
bool capture_save(const struct capture_request *request, struct capture_summary *summary,
		  struct error *error);

#endif
