#include "latency/verdict/wording.h"

#include "latency/verdict/significance.h"
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"

/* The p99 is quoted only if it changed by this factor, which coarse buckets can hide. */
#define NOTABLE_CHANGE 1.1
/* Latency also falls when the load does, so a fall of the load by this factor is pointed out. */
#define NOTABLE_LOAD_CHANGE 1.5

static double compute_gain(const struct service_verdict *service)
{
	return service->before.mean_ms.value / service->during.mean_ms.value;
}

/* Returns the service that decided the outcome; of several that were helped, the most helped. */
static const struct service_verdict *find_deciding_service(const struct verdict *verdict)
{
	const struct service_verdict *found = NULL;

	for_each(service, verdict->services, verdict->service_count)
		if (service->outcome == verdict->outcome &&
		    (!found || (service->outcome == VERDICT_HELPED &&
				compute_gain(service) > compute_gain(found))))
			found = service;
	return found;
}

static int count_decimals(double value)
{
	return value < 0.995 ? 2 : value < 9.95;
}

/* Appends "p99 fell from 137 to 55 ms", or for no change "p99 137 ms before, 139 ms held". */
static void append_figures(struct strbuf *text, const struct service_verdict *service)
{
	struct opt_real before = service->before.p99_ms, during = service->during.p99_ms;
	bool fell = service->outcome == VERDICT_HELPED, rose = service->outcome == VERDICT_SLOWER;
	bool p99_fell = before.value >= during.value * NOTABLE_CHANGE;
	bool p99_rose = during.value >= before.value * NOTABLE_CHANGE;
	bool quotes_p99 = before.known && during.known && p99_fell == fell && p99_rose == rose;

	if (!quotes_p99) {
		before = service->before.mean_ms;
		during = service->during.mean_ms;
	}
	if (service->metric != METRIC_REQUEST)
		strbuf_append(text, "%s ", metric_names.words[service->metric]);
	strbuf_append(text, "%s ", quotes_p99 ? "p99" : "mean");
	if (fell || rose)
		strbuf_append(text, "%s from %.*f to %.*f ms", fell ? "fell" : "rose",
			      count_decimals(before.value), before.value,
			      count_decimals(during.value), during.value);
	else
		strbuf_append(text, "%.*f ms before, %.*f ms held", count_decimals(before.value),
			      before.value, count_decimals(during.value), during.value);
}

static void append_remarks(struct strbuf *text, const struct verdict *verdict,
			   const struct service_verdict *service)
{
	double before = 1000 * (double)service->before.count / (double)MAX(service->before_ms, 1);
	double during = 1000 * (double)service->during.count / (double)MAX(service->during_ms, 1);
	size_t also_helped = 0;

	for_each(other, verdict->services, verdict->service_count)
		also_helped += other != service && other->outcome == VERDICT_HELPED;
	if (also_helped)
		strbuf_append(text, "; it helped %zu more service%s", also_helped,
			      text_plural(also_helped));
	if (before >= during * NOTABLE_LOAD_CHANGE)
		strbuf_append(text, "; but requests also fell, from %.*f to %.*f a second",
			      count_decimals(before), before, count_decimals(during), during);
}

/* Holding for longer cannot mend a lack of requests before the hold, so the operator is told. */
static bool lacks_past(const struct service_verdict *service)
{
	return service->before.count < (int64_t)FEWEST_BATCHES * FEWEST_REQUESTS ||
	       service->before_ms < FEWEST_BATCHES * MS_PER_S - MS_PER_S / 2;
}

struct strbuf wording_format(const struct verdict *verdict, size_t others)
{
	static const char *const openings[] = {
		[VERDICT_NO_SERVICE] = ": no service on its GPUs reports latency",
		[VERDICT_NO_DIFFERENCE] = " made no difference: ",
		[VERDICT_TOO_FEW] = ": too few requests to tell",
		[VERDICT_UNCLEAR] = ": latency varies too much to tell: ",
		[VERDICT_SLOWER] = " did not help: ",
		[VERDICT_HELPED] = " helped: ",
	};
	const struct service_verdict *service = find_deciding_service(verdict);
	struct strbuf text = strbuf_format("holding %d", verdict->pid);

	if (others)
		strbuf_append(&text, " and %zu more job%s", others, text_plural(others));
	strbuf_append(&text, "%s", openings[verdict->outcome]);
	if (service && verdict->outcome == VERDICT_TOO_FEW && lacks_past(service))
		strbuf_append(&text, "; too few came before it");
	if (!service || verdict->outcome == VERDICT_TOO_FEW)
		return text;
	append_figures(&text, service);
	if (verdict->service_count > 1)
		strbuf_append(&text, " for %.100s",
			      service->service ? service->service : service->source);
	if (verdict->outcome == VERDICT_HELPED)
		append_remarks(&text, verdict, service);
	return text;
}
