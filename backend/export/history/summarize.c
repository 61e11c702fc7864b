#include "export/history/summarize.h"

void summarize_interval(struct summary *summary, const struct snapshot_interval *interval)
{
	summary->time_ms = interval->after->time_ms;
	summary->duration_ms += interval->duration_ms;
	summary->simulated |= interval->after->simulated;
	if (!summary->host)
		summary->host = arena_text(&summary->arena, interval->after->host);
	summarize_services(summary, interval);
	summarize_jobs(summary, interval);
}
