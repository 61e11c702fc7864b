#include "governor/governor.h"

#include <stdlib.h>

#include "qos/memory.h"

struct governor {
	struct source source;
};

static void fill(struct source *s, struct snapshot *d, const struct round *r)
{
	(void)s;
	(void)d;
	(void)r;
}
static void close_source(struct source *s)
{
	free(s);
}
struct governor *governor_open(struct control *c, struct error *e)
{
	(void)c;
	(void)e;
	return memory_alloc(1, sizeof(struct governor));
}
void governor_close(struct governor *g)
{
	free(g);
}
bool governor_start(struct governor *g, struct error *e)
{
	(void)g;
	(void)e;
	return true;
}
struct source *governor_source_open(struct governor *g)
{
	struct source *s = memory_alloc(1, sizeof(*s));
	(void)g;
	*s = (struct source){ fill, close_source };
	return s;
}
void governor_watch(struct governor *g, struct governor_watcher *w)
{
	(void)g;
	(void)w;
}
bool governor_steer(struct governor *g, bool on, pid_t pid, const char *who, struct error *e)
{
	(void)g;
	(void)on;
	(void)pid;
	(void)who;
	return error_set(e, STATUS_FAILED, "the governor has no policies yet");
}
bool governor_is_on(const struct governor *g)
{
	(void)g;
	return false;
}
struct governor_status *governor_status(struct governor *g, struct arena *a)
{
	struct governor_status *s = arena_alloc(a, sizeof(*s));
	(void)g;
	s->policy = "off";
	return s;
}
void governor_act(struct governor *g, const struct action *a)
{
	(void)g;
	(void)a;
}
void governor_gate_connected(struct governor *g, bool c)
{
	(void)g;
	(void)c;
}
void governor_request(struct governor *g, struct request_progress *r, enum request_step s,
		      int64_t n)
{
	(void)g;
	(void)r;
	(void)s;
	(void)n;
}
void governor_wait(struct governor *g, struct governor_waiter *w)
{
	(void)g;
	w->done(w->context, "the governor is off");
}
void governor_cancel_wait(struct governor_waiter *w)
{
	(void)w;
}
void governor_scraped(struct governor *g, const char *s, struct scrape_counts c)
{
	(void)g;
	(void)s;
	(void)c;
}
int64_t governor_scrape_interval_ns(const struct governor *g)
{
	(void)g;
	return TIME_NEVER;
}
