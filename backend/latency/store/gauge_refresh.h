/*
 * When a server brings its gauge of the requests in flight up to date. The scraper knows that from
 * the gauge's name, and the governor allows for it.
 */
#ifndef LATENCY_STORE_GAUGE_REFRESH_H
#define LATENCY_STORE_GAUGE_REFRESH_H

enum gauge_refresh {
	GAUGE_AT_ONCE,
	/* The first prompt on an idle server does not show, nor does a request of one step. */
	GAUGE_AFTER_STEP,
	/* Nor does a short request, and the gauge may keep its value when the server falls idle. */
	GAUGE_EVERY_40_STEPS,
	/* The gauge is exact, but the page is not served until the running step has ended. */
	GAUGE_SILENT_IN_STEP,
};

#endif
