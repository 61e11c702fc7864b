/*
 * The columns of the Events view. Each item is a struct event. tables/columns.h declares what this
 * file exports.
 */
#include "qos/memory.h"
#include "tables/columns.h"
#include "tables/format.h"

static const struct event *as_event(const void *item)
{
	return item;
}

enum style columns_event_style(enum event_level level)
{
	if (level == EVENT_INFO)
		return STYLE_PLAIN;
	return level == EVENT_ERROR ? STYLE_ERROR : STYLE_WARNING;
}

static void get_time(const void *item, struct column_field *field)
{
	int64_t time_ms = as_event(item)->time_ms;

	column_set(field, (double)time_ms, "%s", format_clock(time_ms).text);
	field->style = STYLE_FAINT;
}

static void get_level(const void *item, struct column_field *field)
{
	enum event_level level = as_event(item)->level;

	column_set(field, level, "%s", enum_word(&event_level_names, level));
	field->style = columns_event_style(level);
}

static void get_kind(const void *item, struct column_field *field)
{
	column_set_text(field, as_event(item)->kind);
}

static void get_pid(const void *item, struct column_field *field)
{
	column_set_none(field);
	column_set_int(field, as_event(item)->pid);
}

static void get_text(const void *item, struct column_field *field)
{
	column_set_text(field, as_event(item)->text);
	field->style = columns_event_style(as_event(item)->level);
}

static const struct column columns[] = {
	{ .title = "TIME",
	  .width = 8,
	  .priority = 3,
	  .flags = COLUMN_AMOUNT | COLUMN_SEARCHED,
	  .get = get_time,
	  .help = "When it was noticed" },
	{ .title = "LEVEL",
	  .width = 7,
	  .priority = 1,
	  .flags = COLUMN_AMOUNT | COLUMN_SEARCHED,
	  .get = get_level,
	  .help = "info, warning or error" },
	{ .title = "KIND",
	  .width = 14,
	  .priority = 2,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_kind,
	  .help = "Its name in JSON" },
	{ .title = "PID",
	  .width = 5,
	  .priority = 0,
	  .flags = COLUMN_RIGHT | COLUMN_SEARCHED,
	  .get = get_pid,
	  .help = "The process that it is about" },
	{ .title = "EVENT",
	  .width = 46,
	  .priority = 4,
	  .flags = COLUMN_ELASTIC | COLUMN_SEARCHED,
	  .get = get_text,
	  .help = "What happened" },
};

const struct column_table event_columns = { .columns = columns, .count = ARRAY_SIZE(columns) };
