#include "snapshot/reading.h"

#define LATE_NS (3 * NS_PER_S)

static bool collect(struct reading *reading, int64_t timeout_ns)
{
	if (reading->is_running && worker_wait(reading->worker, timeout_ns)) {
		reading->is_running = false;
		reading->adopt(reading->source);
		reading->has_result = true;
		reading->result_ns = reading->began_ns;
	}
	return !reading->is_running;
}

bool reading_is_due(struct reading *reading, const struct sample_request *round,
		    int64_t interval_ns)
{
	return collect(reading, 0) &&
	       (!reading->has_result || round->now_ns - reading->began_ns >= interval_ns);
}

void reading_begin(struct reading *reading, const struct sample_request *round)
{
	reading->is_running = true;
	reading->began_ns = round->now_ns;
	worker_begin(reading->worker);
	collect(reading, round->timeout_ns);
}

bool reading_is_late(const struct reading *reading, const struct sample_request *round,
		     int64_t usual_ns)
{
	return !reading->has_result ||
	       (reading->is_running && round->now_ns - reading->began_ns > usual_ns + LATE_NS);
}

struct opt_int reading_age_ms(const struct reading *reading, const struct sample_request *round)
{
	if (!reading->has_result)
		return (struct opt_int){ 0 };
	return known_int((round->now_ns - reading->result_ns) / NS_PER_MS);
}
