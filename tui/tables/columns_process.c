/*
 * The columns of the process list, on the main screen and in `snapshot`. Each item is a struct
 * process_row: one process, or a job of several ranks. tables/columns.h declares what this file
 * exports.
 */
#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/text.h"
#include "tables/columns.h"
#include "tables/format.h"
#include "tables/rows.h"
#include "tables/short_command.h"

static const struct process_row *as_process_row(const void *item)
{
	return item;
}

static void get_pid(const void *item, struct column_field *field)
{
	column_set_int(field, known_int(as_process_row(item)->process->id.pid));
}

static void get_user(const void *item, struct column_field *field)
{
	column_set_text(field, as_process_row(item)->process->user);
}

enum style columns_role_style(enum role role)
{
	if (role == ROLE_NONE)
		return STYLE_STRONG;
	return role == ROLE_ONLINE ? STYLE_GOOD : STYLE_ACCENT;
}

static void get_role(const void *item, struct column_field *field)
{
	enum role role = as_process_row(item)->role;

	if (role == ROLE_NONE) {
		if (rows_knows_governor(as_process_row(item)->rows->snapshot))
			column_set_none(field);
		field->order = ROLE_OFFLINE + 1;
		return;
	}
	column_set(field, role, "%s", enum_word(&role_names, role));
	field->style = columns_role_style(role);
}

static void get_job(const void *item, struct column_field *field)
{
	const struct process *process = as_process_row(item)->process;

	if (process->job)
		column_set_text(field, process->job);
	else if (process->id.start_time)
		column_set_none(field);
}

void columns_set_gpus(struct column_field *field, const bool *gpus)
{
	char text[sizeof(field->text)] = "";

	for (int first = 0; first < LIMIT_GPUS; first++) {
		int last = first;

		if (!gpus[first])
			continue;
		while (last + 1 < LIMIT_GPUS && gpus[last + 1])
			last++;
		text_append(text, sizeof(text), "%s%d", text[0] ? "," : "", first);
		if (last > first)
			text_append(text, sizeof(text), "-%d", last);
		first = last;
	}
	if (text[0])
		column_set_text(field, text);
}

static void get_gpus(const void *item, struct column_field *field)
{
	const struct process_row *row = item;

	columns_set_gpus(field, row->gpus);
	if (!field->known && row->compute_queues.known && !row->process->queue_count)
		column_set_none(field);
}

static void get_compute_queues(const void *item, struct column_field *field)
{
	column_set_int(field, as_process_row(item)->compute_queues);
}

static void get_sdma_queues(const void *item, struct column_field *field)
{
	column_set_int(field, as_process_row(item)->sdma_queues);
}

static void get_rate(const void *item, struct column_field *field)
{
	column_set_count(field, as_process_row(item)->packets_per_s);
}

void columns_process_demand(const void *item, struct column_field *field)
{
	struct opt_real demand = as_process_row(item)->demand_percent;

	if (demand.known)
		column_set(field, demand.value, "%.0f%%", demand.value);
}

void columns_process_share(const void *item, struct column_field *field)
{
	struct opt_real share = as_process_row(item)->share_percent;

	if (share.known)
		column_set(field, share.value, "~%.0f%%", share.value);
}

static void get_backlog(const void *item, struct column_field *field)
{
	column_set_int(field, as_process_row(item)->backlog_packets);
}

static void get_vram(const void *item, struct column_field *field)
{
	column_set_bytes(field, as_process_row(item)->vram_bytes);
}

static void get_qps(const void *item, struct column_field *field)
{
	const struct process_row *row = item;

	for_each(state, columns_qp_states_by_urgency, QP_STATES) {
		if (row->qps[*state]) {
			column_set(field, row->qps[*state], "%d %s", row->qps[*state],
				   format_or_unknown(enum_word(&qp_state_names, *state)));
			field->style = columns_qp_style(*state);
			return;
		}
	}
	if (row->rows->knows_qps)
		column_set_none(field);
}

/* Shows "HELD" with the time left, or with the number of held ranks if only some are held. */
static void set_held_state(const struct process_row *row, struct column_field *field)
{
	struct opt_int left_ms = rows_left_ms(row);

	column_set_text(field, "HELD");
	if (row->held_ranks < row->ranks)
		column_set(field, 0, "HELD %d/%d", row->held_ranks, row->ranks);
	else if (left_ms.known)
		column_set(field, 0, "HELD %s left", format_countdown(left_ms.value).text);
	if (left_ms.known && left_ms.value <= COLUMNS_EXPIRY_WARNING_MS)
		field->style = STYLE_WARNING;
}

void columns_process_state(const void *item, struct column_field *field)
{
	static const enum style styles[] = {
		[PROCESS_BUSY] = STYLE_GOOD,	       [PROCESS_IDLE] = STYLE_FAINT,
		[PROCESS_STALLED] = STYLE_ERROR,       [PROCESS_HELD] = STYLE_HELD,
		[PROCESS_OFF_RUNLIST] = STYLE_WARNING,
	};
	const struct process_row *row = item;

	field->style = styles[row->state];
	if (row->held_ranks)
		set_held_state(row, field);
	else if (row->state == PROCESS_STALLED && row->state_ms.value >= MS_PER_S)
		column_set(field, 0, "stalled %s", format_age(row->state_ms.value).text);
	else if (row->state != PROCESS_UNKNOWN)
		column_set_text(field, enum_word(&process_state_names, row->state));
	/*
	 * The most urgent state sorts first. Among stalls, a fraction below 1 puts the longest
	 * first.
	 */
	field->order = -rows_urgency(row->state);
	if (row->state == PROCESS_STALLED)
		field->order -= 1 - 1 / (1 + (double)MAX(row->state_ms.value, 0));
}

static struct strbuf format_command_prefix(const struct process_row *row)
{
	const struct hold *hold = row->others_hold;
	const struct service *service =
		row->process->service ? snapshot_service(row->rows->snapshot, row->process->service)
				      : NULL;
	struct strbuf prefix;

	strbuf_clear(&prefix);
	/* Replicas run the same command, so only the names in the configuration tell them apart. */
	if (service && service->configured)
		strbuf_append(&prefix, "%.40s: ", service->name);
	if (hold && !text_equal(hold->kind, "governor"))
		strbuf_append(&prefix, "by %.40s: ", format_or_unknown(hold->by));
	if (row->ranks > 1)
		strbuf_append(&prefix, "%dx ", row->ranks);
	else if (row->process->rank.known && row->process->world_size.value != 1)
		strbuf_append(&prefix, "rank %d: ", (int)row->process->rank.value);
	return prefix;
}

static void get_command(const void *item, struct column_field *field)
{
	const struct process_row *row = item;

	column_set(field, 0, "%s%s", format_command_prefix(row).text,
		   short_command_source(row->process));
	field->alias = row->process->name;
}

void columns_process_shorten_command(const void *item, struct column_field *field, int cells)
{
	struct strbuf prefix = format_command_prefix(item);

	column_set(field, 0, "%s%s", prefix.text,
		   short_command(item, cells - (int)prefix.length).text);
}

static const struct column columns[] = {
	{ .title = "PID",
	  .width = 5,
	  .priority = 14,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_pid,
	  .help = "The process, or the first rank of a job" },
	{ .title = "USER",
	  .width = 8,
	  .priority = 5,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_user,
	  .help = "Its owner" },
	{ .title = "ROLE",
	  .width = 7,
	  .priority = 11,
	  .flags = COLUMN_SEARCHED,
	  .get = get_role,
	  .help = "online is never suspended; offline is, without a question" },
	{ .title = "JOB",
	  .width = 10,
	  .priority = 8,
	  .flags = COLUMN_SPARSE | COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_job,
	  .help = "Its Slurm job, pod, container or unit" },
	{ .title = "GPU",
	  .width = 3,
	  .priority = 9,
	  .flags = COLUMN_RIGHT | COLUMN_ELASTIC | COLUMN_GPUS,
	  .get = get_gpus,
	  .help = "The GPUs that it has queues on" },
	{ .title = "CQ",
	  .width = 2,
	  .priority = 2,
	  .flags = COLUMN_NUMBER,
	  .get = get_compute_queues,
	  .help = "Compute queues" },
	{ .title = "SDMA",
	  .width = 4,
	  .priority = 0,
	  .flags = COLUMN_NUMBER,
	  .get = get_sdma_queues,
	  .help = "Copy queues" },
	{ .title = "DEMAND",
	  .width = 6,
	  .priority = 10,
	  .flags = COLUMN_NUMBER,
	  .get = columns_process_demand,
	  .help = "How much of the last 10 s it had a kernel at the head of a queue, on its "
		  "busiest "
		  "GPU" },
	{ .title = "SHARE",
	  .width = 5,
	  .priority = 4,
	  .flags = COLUMN_NUMBER,
	  .get = columns_process_share,
	  .help = "An estimate of its part of that GPU's time; ? where jobs overlap too much to "
		  "tell" },
	{ .title = "PKT/S",
	  .width = 5,
	  .priority = 3,
	  .flags = COLUMN_NUMBER,
	  .get = get_rate,
	  .help = "Packets that the GPU takes from its compute queues each second" },
	{ .title = "BACKLOG",
	  .width = 7,
	  .priority = 1,
	  .flags = COLUMN_NUMBER,
	  .get = get_backlog,
	  .help = "Packets that wait in its compute queues" },
	{ .title = "VRAM",
	  .width = 5,
	  .priority = 7,
	  .flags = COLUMN_NUMBER,
	  .get = get_vram,
	  .help = "GPU memory, which a hold does not free" },
	{ .title = "QPAIRS",
	  .width = 5,
	  .priority = 6,
	  .flags = COLUMN_SPARSE | COLUMN_NUMBER,
	  .get = get_qps,
	  .help = "RDMA queue pairs: the failed ones, if there are any" },
	{ .title = "STATE",
	  .width = 9,
	  .priority = 13,
	  .flags = COLUMN_SEARCHED,
	  .get = columns_process_state,
	  .help = "busy, idle, stalled (a backlog but no progress, and for how long), off-runlist "
		  "(stopped "
		  "by something else), or HELD and the time left" },
	{ .title = "COMMAND",
	  .width = 20,
	  .priority = 12,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED | COLUMN_TREE,
	  .get = get_command,
	  .shorten = columns_process_shorten_command,
	  .help = "The command line. Before it, 4x is a job of four ranks, rank 2 is one of "
		  "them, NAME: is its configured service, and by NAME is someone else's hold" },
};

const struct column_table process_columns = { .columns = columns, .count = ARRAY_SIZE(columns) };
