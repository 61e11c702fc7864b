/*
 * Draws the parts of a latency series that the main screen's panel and the Latency view both show.
 */
#ifndef PANELS_LATENCY_DRAW_H
#define PANELS_LATENCY_DRAW_H

#include "panels/panels.h"
#include "qos/strbuf.h"

/*
 * Draws the name of the series' service or source, and its percentiles. The name is shortened to
 * leave @spared cells free, if it can be.
 */
void latency_draw_figures(const struct latency_series *series, struct pen *pen, enum style style,
			  int spared);
/* Draws as many as fit of its bad lines, mean, requests in flight, samples and queued requests. */
void latency_draw_counts(const struct latency_series *series, struct pen *pen);
/* These give the verdict on @slo, which is one of the SLOs of @series. */
struct strbuf latency_draw_slo_text(const struct latency_series *series,
				    const struct slo_status *slo);
enum style latency_draw_slo_style(const struct latency_series *series,
				  const struct slo_status *slo);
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
