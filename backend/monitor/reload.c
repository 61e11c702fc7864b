#include "monitor/reload.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memfd_message.h"
#include "control/admin/admin_server.h"
#include "control/services/services.h"
#include "latency/latency.h"
#include "monitor/config_copy.h"
#include "monitor/reload_roles.h"
#include "monitor/run_settings.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "snapshot/events.h"

#define MAX_WAITING 16

/* The settings from one reading of the file. They never change once they are in use. */
struct reloaded_settings {
	struct settings *given; /* from the reader */
	struct settings run;	/* what the parts go by */
	struct arena arena;
};

struct reload_request {
	struct reload *reload;
	int reply_fd;
	char who[80];
	struct strbuf report;
	struct reloaded_settings *next;	  /* what it puts in force */
	struct reloaded_settings *former; /* what it replaces; NULL for those of the start-up */
};

struct reload {
	struct wiring *wiring;
	struct settings_reader reader;
	const struct settings *first; /* what the operator gave at start-up */

	/* Only the sampler uses these. */
	struct reloaded_settings *present; /* NULL until the first reload */
	struct reload_request *applied;	   /* the request that this pass has applied, or NULL */

	pthread_mutex_t lock; /* guards the queue, and is held only to change it */
	struct reload_request *waiting[MAX_WAITING];
	size_t waiting_count;
};

static void free_settings(const struct reload *reload, struct reloaded_settings *settings)
{
	if (!settings)
		return;
	reload->reader.release(settings->given);
	arena_clear(&settings->arena);
	free(settings);
}

static void free_request(struct reload_request *request)
{
	files_close(&request->reply_fd);
	free(request);
}

static void reply_and_free(struct reload_request *request, enum status status, const char *text)
{
	if (request->reply_fd >= 0)
		memfd_message_send(request->reply_fd, status, text);
	free_request(request);
}

static void fail_request(struct reload_request *request, const struct error *error)
{
	audit_event(control_audit(request->reload->wiring->control), EVENT_ERROR, "reload-failed",
		    0, "the reload by %s changed nothing: %s", request->who, error->text);
	reply_and_free(request, error->status,
		       strbuf_format("nothing was changed: %s", error->text).text);
}

void reload_request(void *context, int reply_fd, const char *who)
{
	struct reload *reload = context;
	struct reload_request *request = memory_alloc(1, sizeof(*request));

	request->reload = reload;
	request->reply_fd = reply_fd;
	text_format(request->who, sizeof(request->who), "%s", who);
	pthread_mutex_lock(&reload->lock);
	bool has_room = reload->waiting_count < MAX_WAITING;

	if (has_room)
		reload->waiting[reload->waiting_count++] = request;
	pthread_mutex_unlock(&reload->lock);
	if (has_room)
		events_wake(reload->wiring->context.events);
	else
		reply_and_free(request, STATUS_FAILED,
			       "too many reloads are waiting; try again when they are done");
}

/* Returns the oldest request, or NULL. The event that reports it wakes the sampler for the next. */
static struct reload_request *pop_request(struct reload *reload)
{
	pthread_mutex_lock(&reload->lock);
	struct reload_request *request = reload->waiting_count ? reload->waiting[0] : NULL;

	if (request)
		memmove(reload->waiting, reload->waiting + 1,
			--reload->waiting_count * sizeof(struct reload_request *));
	pthread_mutex_unlock(&reload->lock);
	return request;
}

static struct reloaded_settings *read_settings(const struct reload *reload, struct strbuf *changes,
					       struct error *error)
{
	const struct settings_reader *reader = &reload->reader;
	const struct settings *present = reload->present ? reload->present->given : reload->first;

	if (!reader->path) {
		error_set(error, STATUS_REFUSED,
			  "the demo has no configuration file; start it with --config");
		return NULL;
	}
	int fd = config_copy_open(reader->path, error);
	struct settings *given = fd < 0 ? NULL : reader->read(reader, fd, present, changes, error);

	if (!given)
		return NULL;
	struct reloaded_settings *next = memory_alloc(1, sizeof(*next));

	next->given = given;
	next->run = *run_settings_make(given, &reload->wiring->context.flags, false, &next->arena);
	reload_roles_keep_pids(control_roles(reload->wiring->control), &next->run, &next->arena);
	return next;
}

static void forget_servers(void *context, const char *source)
{
	const struct wiring *wiring = context;

	roles_infer(control_roles(wiring->control), source, NULL, 0);
	services_set_servers(wiring->services, source, NULL, 0);
}

/* The roles are the first to change, and the last step that can fail. */
static bool apply_settings(struct wiring *wiring, const struct settings *settings,
			   struct error *error)
{
	const struct source_context *context = &wiring->context;

	if (!governor_check_settings(wiring->governor, settings, error) ||
	    !latency_check_settings(settings, error))
		return false;
	struct service_config *services =
		service_config_new(settings, context->is_live ? context->root_fd : -1, error);

	if (!services || !roles_configure(control_roles(wiring->control), settings, error)) {
		service_config_free(services);
		return false;
	}
	services_set_config(wiring->services, services);
	latency_reconfigure(wiring->latency, settings, forget_servers, wiring);
	return true;
}

static bool is_still_wanted(const struct reload_request *request, struct error *error)
{
	return request->reply_fd < 0 || !admin_server_client_has_given_up(request->reply_fd) ||
	       error_set(error, STATUS_FAILED, "the command did not wait for it");
}

void reload_begin_pass(struct reload *reload)
{
	struct reload_request *request = pop_request(reload);
	struct error error = { 0 };

	if (!request)
		return;
	struct strbuf changes = { 0 };
	struct reloaded_settings *next = read_settings(reload, &changes, &error);

	if (!next || !is_still_wanted(request, &error) ||
	    !apply_settings(reload->wiring, &next->run, &error)) {
		free_settings(reload, next);
		fail_request(request, &error);
		return;
	}
	request->report =
		strbuf_format("reloaded %.200s; %s%.300s", reload->reader.path,
			      changes.length ? "changed: " : "nothing has changed", changes.text);
	request->former = reload->present;
	request->next = reload->present = next;
	reload->applied = request;
}

/* This runs on the control thread, whose governor was the last user of the former settings. */
static void reconfigure_governor(void *context)
{
	struct reload_request *request = context;
	const struct wiring *wiring = request->reload->wiring;

	governor_reconfigure(wiring->governor, &request->next->run, request->who);
	free_settings(request->reload, request->former);
}

static void report_success(void *context)
{
	struct reload_request *request = context;

	audit_event(control_audit(request->reload->wiring->control), EVENT_INFO, "reloaded", 0,
		    "%s %s", request->who, request->report.text);
	reply_and_free(request, STATUS_DONE, request->report.text);
}

void reload_end_pass(struct reload *reload, const struct snapshot *snapshot)
{
	struct reload_request *request = reload->applied;
	struct control *control = reload->wiring->control;

	if (!request)
		return;
	reload_roles_release_online(control, snapshot);
	reload_roles_remark_on_remembered(control_roles(control), snapshot, &request->report);
	loop_post(reload->wiring->loop, reconfigure_governor, request);
}

void reload_reply(struct reload *reload)
{
	if (reload->applied)
		loop_post(reload->wiring->loop, report_success, reload->applied);
	reload->applied = NULL;
}

struct reload *reload_open(struct wiring *wiring, const struct settings *given,
			   const struct settings_reader *reader)
{
	struct reload *reload = memory_alloc(1, sizeof(*reload));

	reload->wiring = wiring;
	reload->reader = *reader;
	reload->first = given;
	pthread_mutex_init(&reload->lock, NULL);
	return reload;
}

void reload_close(struct reload *reload)
{
	for_each(request, reload->waiting, reload->waiting_count)
		free_request(*request);
	free_settings(reload, reload->present);
	pthread_mutex_destroy(&reload->lock);
	free(reload);
}
