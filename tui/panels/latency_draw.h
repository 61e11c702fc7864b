/*
 * Draws the parts of a latency series that the main screen's panel and the Latency view both show.
 */
#ifndef PANELS_LATENCY_DRAW_H
#define PANELS_LATENCY_DRAW_H

#include "panels/panels.h"

/*
 * Returns the index of the series to chart. It starts at the first with an SLO, and m moves it on.
 */
size_t latency_draw_charted_index(const struct console *console);

/*
 * Draws the series' name and percentiles. The name is shortened to leave @spared cells free, if it
 * can be.
 */
void latency_draw_figures(const struct latency_series *series, struct pen *pen, enum style style,
			  int spared);
/* Draws as many as fit of its bad lines, mean, requests in flight, samples and queued requests. */
void latency_draw_counts(const struct latency_series *series, struct pen *pen);
enum style latency_draw_slo_style(const struct slo_status *slo);
/* Draws the latency while offline work was running, next to that while it was held. */
void latency_draw_comparison(const struct latency_series *series, struct pen pen);
/* Draws the key to the chart's colours, aligned right. */
void latency_draw_legend(struct pen *pen);
/*
 * Draws the history of p50 and p99, with the SLO's limit, and shades the times when a job was held.
 */
void latency_draw_chart(const struct history *history, const struct latency_series *series,
			struct canvas *canvas, struct rect area);

#endif
