#include "tools/doctor/checks.h"

#include <stdlib.h>

#include "snapshot/schema.h"

#define REPORT_SCHEMA 1

static const struct schema_field check_fields[] = {
	FIELD(struct check, name),
	FIELD_WORD(struct check, state, check_state_names),
	FIELD(struct check, finding),
	FIELD(struct check, fix),
};
static const struct schema check_schema = SCHEMA(struct check, check_fields);

static const struct schema_field report_fields[] = {
	FIELD(struct doctor_report, schema),
	FIELD(struct doctor_report, simulated),
	FIELD(struct doctor_report, ok),
	FIELD(struct doctor_report, pid),
	FIELD_ARRAY(FIELD_LIST, struct doctor_report, checks, check_count, check_schema),
};
static const struct schema report_schema = SCHEMA(struct doctor_report, report_fields);

static struct finding judge(const struct check_row *row, const struct evidence *evidence)
{
	if (row->needs & NEEDS_LIVE && !evidence->is_live)
		return finding_of(CHECK_UNKNOWN, "known only on a live node");
	if (row->needs & NEEDS_GPUS && (!evidence->snapshot || !evidence->snapshot->gpu_count))
		return finding_of(CHECK_UNKNOWN, "there is no GPU to ask");
	return row->judge(evidence);
}

static void add_rows(struct doctor_report *report, const struct check_row *rows,
		     const struct evidence *evidence)
{
	for (const struct check_row *row = rows; row->name; row++) {
		if ((row->needs & NEEDS_PID && !evidence->request->pid) ||
		    (row->needs & NEEDS_PROCESS && !evidence->target.process))
			continue;
		struct finding finding = judge(row, evidence);
		struct check check = finding_to_check(&finding, row->name);

		schema_copy(&check_schema, report->arena,
			    ARENA_PUSH(report->arena, report->checks, report->check_count), &check);
		report->ok &= check.state != CHECK_FAILED;
	}
}

struct doctor_report checks_judge(const struct evidence *evidence)
{
	struct doctor_report report = {
		.schema = REPORT_SCHEMA,
		.simulated = evidence->request->settings->demo,
		.ok = true,
		.pid = { evidence->request->pid != 0, evidence->request->pid },
		.arena = memory_alloc(1, sizeof(struct arena)),
	};

	add_rows(&report, checks_of_driver, evidence);
	add_rows(&report, checks_of_access, evidence);
	add_rows(&report, checks_of_sources, evidence);
	add_rows(&report, checks_of_process, evidence);
	return report;
}

struct doctor_report doctor_examine(const struct doctor_request *request)
{
	struct evidence *evidence = evidence_gather(request);
	struct doctor_report report = checks_judge(evidence);

	evidence_free(evidence);
	return report;
}

void doctor_release(struct doctor_report *report)
{
	arena_clear(report->arena);
	free(report->arena);
	*report = (struct doctor_report){ 0 };
}

char *doctor_to_json(const struct doctor_report *report)
{
	return schema_to_json(&report_schema, report, false);
}
