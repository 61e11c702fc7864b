/*
 * Keeps the governor's files in the control folder in order, for as long as its server is open.
 * Each second the "admin-upkeep" thread checks that the lock and the socket are still there, and
 * they are made again if not. That thread also restores and saves the jobs that are turned off
 * (exclusion_file.h). The functions belong to the control thread.
 */
#ifndef CONTROL_ADMIN_ADMIN_UPKEEP_H
#define CONTROL_ADMIN_ADMIN_UPKEEP_H

#include "base/async_read.h"
#include "control/actions/audit.h"

struct admin_server;

struct admin_upkeep {
	struct admin_server *server;
	const struct audit *audit;
	struct loop_timer timer;
	struct async_read run;
	bool is_started;
	uint64_t tenure;	/* counts the starts, so that the result of an old run is ignored */
	bool has_restored;	/* the file has been read in this tenure */
	uint64_t saved_version; /* of the governor's exclusions, as the file has them */
	bool has_yielded;	/* another program took the lock while its file was missing */
	bool was_on;		/* our governor was on until then */
	struct error trouble;	/* the last one that was reported, so that it is reported once */
};

/* @audit must outlive @upkeep. */
void admin_upkeep_init(struct admin_upkeep *upkeep, struct admin_server *server,
		       const struct audit *audit);
/* Call this before the governor is closed. Calling it again does nothing. */
void admin_upkeep_finish(struct admin_upkeep *upkeep);

/* Call this on getting the lock. No job is governed until the file has been read. */
void admin_upkeep_start(struct admin_upkeep *upkeep);
void admin_upkeep_stop(struct admin_upkeep *upkeep);

/*
 * Has the governor's exclusions saved now, and returns true if that is under way. The outcome then
 * goes to admin_server_send_held_replies(). It returns false if there is nothing to save.
 */
bool admin_upkeep_save(struct admin_upkeep *upkeep);

#endif
