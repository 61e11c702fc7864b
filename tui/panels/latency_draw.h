/* What the latency panel and the Latency view both draw of a series. */
#ifndef PANELS_LATENCY_DRAW_H
#define PANELS_LATENCY_DRAW_H

#include "panels/panels.h"

/* The place of the chosen series. At first that is the first with an SLO. */
size_t latency_draw_charted_index(const struct console *console);

/* Its name and percentiles, leaving @spared cells free if the name can be shortened. */
void latency_draw_figures(const struct latency_series *series, struct pen *pen, enum style style,
			  int spared);
/* As many of its further numbers as fit. */
void latency_draw_counts(const struct latency_series *series, struct pen *pen);
enum style latency_draw_slo_style(const struct slo_status *slo);
void latency_draw_comparison(const struct latency_series *series, struct pen pen);
void latency_draw_legend(struct pen *pen);
void latency_draw_chart(const struct history *history, const struct latency_series *series,
			struct canvas *canvas, struct rect area);

#endif
