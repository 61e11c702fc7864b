/* Puts a snapshot's latency series in the order in which they need attention, the worst first. */
#ifndef TABLES_SERIES_ORDER_H
#define TABLES_SERIES_ORDER_H

#include "qos/snapshot.h"

/* A zeroed one is empty. */
struct series_order {
	size_t *indices; /* into the snapshot's series */
	size_t count;
};

/*
 * Sorts the series of @snapshot: missed SLOs, then those nearest their limit, then series without
 * an SLO. The series that was first stays first unless another is clearly worse, so that the chart
 * does not jump between two that are alike.
 */
void series_order_update(struct series_order *order, const struct snapshot *snapshot);
void series_order_release(struct series_order *order);

/* Returns a number that is the higher the worse @slo is. @slo may be NULL. */
double series_order_badness(const struct slo_status *slo);

#endif
