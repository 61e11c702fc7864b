/* Runs the tables of checks, collects their findings in `doctor`'s report, and defines its JSON. */
#include "tools/doctor/checks.h"

#include <stdlib.h>

#include "snapshot/schema.h"

#define REPORT_SCHEMA 1

static const struct schema_field check_fields[] = {
	FIELD(struct check, name),    FIELD_WORD(struct check, state, check_state_names),
	FIELD(struct check, finding), FIELD(struct check, fix),
	FIELD(struct check, pid),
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

static struct finding run_check(const struct doctor_check *row, const struct system_info *info)
{
	if (row->needs & NEEDS_LIVE && !info->is_live)
		return finding_format(CHECK_UNKNOWN, "known only on a live node");
	if (row->needs & NEEDS_GPUS && (!info->snapshot || !info->snapshot->gpu_count))
		return finding_format(CHECK_UNKNOWN, "there is no GPU to ask");
	return row->run(info);
}

static void run_table(struct doctor_report *report, const struct doctor_check *rows,
		      const struct system_info *info)
{
	for (const struct doctor_check *row = rows; row->name; row++) {
		if ((row->needs & NEEDS_PID && !info->pid) ||
		    (row->needs & NEEDS_PROCESS && !info->target.process))
			continue;
		struct finding finding = run_check(row, info);
		struct check check = finding_to_check(&finding, row->name);

		if (row->needs & (NEEDS_PID | NEEDS_PROCESS))
			check.pid = known_int(info->pid);
		schema_copy(&check_schema, report->arena,
			    ARENA_PUSH(report->arena, report->checks, report->check_count), &check);
		report->ok &= check.state != CHECK_FAILED;
	}
}

struct doctor_report checks_run(const struct system_info *info)
{
	struct doctor_report report = {
		.schema = REPORT_SCHEMA,
		.simulated = info->request->settings->demo,
		.ok = true,
		.pid = { info->pid != 0, info->pid },
		.arena = memory_alloc(1, sizeof(struct arena)),
	};

	run_table(&report, checks_driver, info);
	run_table(&report, checks_access, info);
	run_table(&report, checks_sources, info);
	run_table(&report, checks_process, info);
	return report;
}

bool doctor_run(const struct doctor_request *request, struct doctor_report *report,
		struct error *error)
{
	struct system_info *info = system_info_gather(request, error);

	if (!info)
		return false;
	*report = checks_run(info);
	for (size_t i = 1; i < info->jobs.count; i++) {
		system_info_gather_target(info, info->jobs.items[i]->id.pid);
		run_table(report, checks_process, info);
	}
	system_info_free(info);
	return true;
}

void doctor_report_free(struct doctor_report *report)
{
	arena_clear(report->arena);
	free(report->arena);
	*report = (struct doctor_report){ 0 };
}

char *doctor_report_to_json(const struct doctor_report *report)
{
	return schema_to_json(&report_schema, report, false);
}
