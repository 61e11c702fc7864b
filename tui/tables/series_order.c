#include "tables/series_order.h"

#include <math.h>
#include <stdlib.h>

#include "qos/memory.h"

#define CLEARLY_WORSE 1.25
/* This keeps every missed SLO ahead of every met one, even of one that was first before. */
#define MISSED_FACTOR 10

struct order_context {
	const struct snapshot *snapshot;
	size_t first_before;
};

double series_order_badness(const struct slo_status *slo)
{
	if (!slo || !slo->met.known)
		return slo ? 0 : -1;
	double ratio = slo->value_ms.known && slo->limit_ms.value > 0
			       ? slo->value_ms.value / slo->limit_ms.value
			       : 0;

	return slo->met.value ? fmin(ratio, 1) : MISSED_FACTOR * fmax(ratio, 1);
}

static double find_series_badness(const struct order_context *context, size_t index)
{
	const struct latency_series *series = &context->snapshot->latency[index];
	double badness = series_order_badness(NULL);

	for_each(slo, series->slos, series->slo_count)
		badness = fmax(badness, series_order_badness(slo));
	return index == context->first_before && badness > 0 ? badness * CLEARLY_WORSE : badness;
}

static int compare_series(const void *left, const void *right, void *context)
{
	size_t one = *(const size_t *)left, other = *(const size_t *)right;
	double of_one = find_series_badness(context, one);
	double of_other = find_series_badness(context, other);

	return COMPARE(of_other, of_one) ?: COMPARE(one, other);
}

void series_order_update(struct series_order *order, const struct snapshot *snapshot)
{
	struct order_context context = { snapshot, order->count ? order->indices[0] : SIZE_MAX };

	order->count = snapshot->latency_count;
	order->indices = memory_resize(order->indices, order->count, sizeof(*order->indices));
	for (size_t i = 0; i < order->count; i++)
		order->indices[i] = i;
	qsort_r(order->indices, order->count, sizeof(*order->indices), compare_series, &context);
}

void series_order_release(struct series_order *order)
{
	free(order->indices);
}
