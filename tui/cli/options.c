#include "cli/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "qos/clock.h"
#include "qos/memory.h"
#include "qos/signal_name.h"
#include "qos/text.h"
#include "qos/units.h"

#define MOST_TYPING_ERRORS 3

static void *locate_setting(struct settings *settings, const struct option_row *row)
{
	return (char *)settings + row->offset;
}

/* Returns the index of @word in the list @words, ignoring case, or -1 if it is not there. */
static int find_word(const char *words, const char *separator, const char *word)
{
	for (int place = 0;; place++) {
		size_t length = strcspn(words, separator);

		if (length == strlen(word) && strncasecmp(words, word, length) == 0)
			return place;
		if (!words[length])
			return -1;
		words += length + 1;
	}
}

static bool set_flag(bool *flag, const char *text, struct error *error)
{
	int place = text ? find_word("no|yes|false|true|off|on|0|1", "|", text) : 1;

	if (place < 0)
		return error_set(error, STATUS_USAGE, "'%.60s' is neither yes nor no", text);
	*flag = place % 2;
	return true;
}

static bool set_number(int *number, const struct option_row *row, const char *text,
		       struct error *error)
{
	int64_t value;

	if (!text_to_int(text, row->min, row->max, &value))
		return error_set(error, STATUS_USAGE,
				 "'%.60s' is not a whole number from %" PRId64 " to %" PRId64, text,
				 row->min, row->max);
	*number = (int)value;
	return true;
}

static bool set_choice(int *choice, const struct option_row *row, const char *text,
		       struct error *error)
{
	int place = find_word(row->value, "|", text);

	if (place < 0)
		return error_set(error, STATUS_USAGE, "'%.60s' is not one of %s", text, row->value);
	*choice = place;
	return true;
}

static bool set_duration(int64_t *duration_ns, const struct option_row *row, const char *text,
			 struct error *error)
{
	int64_t value = TIME_NEVER;
	char with_unit[64];
	double seconds;

	if (row->type == OPTION_SECONDS && text_to_real(text, &seconds))
		text = text_format(with_unit, sizeof(with_unit), "%ss", text);
	if (strcasecmp(text, "none") != 0 && !units_parse_duration(text, &value, error))
		return false;
	if (value < row->min)
		return error_set(error, STATUS_USAGE, "'%.60s' is too short; give %s or more", text,
				 units_duration(row->min).text);
	if (value > row->max)
		return error_set(error, STATUS_USAGE, "'%.60s' is too long; give %s or less", text,
				 units_duration(row->max).text);
	*duration_ns = value;
	return true;
}

static bool add_signal(uint64_t *signals, const char *text, struct error *error)
{
	int number;

	if (!signal_name_parse(text, &number, error))
		return false;
	*signals |= UINT64_C(1) << (number - 1);
	return true;
}

static bool set_value(void *place, const struct option_row *row, const char *text,
		      struct error *error)
{
	struct text_list *list = place;

	if (row->type == OPTION_FLAG)
		return set_flag(place, text, error);
	if (!text || !*text)
		return error_set(error, STATUS_USAGE, "it needs a value (%s)", row->value);
	if (row->check && !row->check(text, error))
		return false;
	switch (row->type) {
	case OPTION_TEXT:
		free(*(char **)place);
		*(char **)place = memory_copy_text(text);
		return true;
	case OPTION_LIST:
		*ARRAY_PUSH(list->items, list->count) = memory_copy_text(text);
		return true;
	case OPTION_NUMBER:
		return set_number(place, row, text, error);
	case OPTION_CHOICE:
		return set_choice(place, row, text, error);
	case OPTION_SIGNALS:
		return add_signal(place, text, error);
	default:
		return set_duration(place, row, text, error);
	}
}

bool options_set(struct settings *settings, const struct option_row *row, const char *text,
		 struct error *error)
{
	return set_value(locate_setting(settings, row), row, text, error);
}

/* Returns NULL if a section has no such member. */
static void *locate_service_setting(struct service_settings *section, const struct option_row *row)
{
	if (text_equal(row->name, "online"))
		return &section->online;
	if (text_equal(row->name, "latency"))
		return &section->latency;
	if (text_equal(row->name, "slo"))
		return &section->slo;
	return text_equal(row->name, "governor") ? &section->governor : NULL;
}

bool options_is_service_key(const struct option_row *row)
{
	return locate_service_setting(&(struct service_settings){ 0 }, row) != NULL;
}

bool options_set_for_service(struct service_settings *section, const struct option_row *row,
			     const char *text, struct error *error)
{
	return set_value(locate_service_setting(section, row), row, text, error);
}

void options_clear_service_policies(struct settings *settings)
{
	for_each(section, settings->services, settings->service_count) {
		free(section->governor);
		section->governor = NULL;
	}
}

static void release_list(struct text_list *list)
{
	for_each(item, list->items, list->count)
		free(*item);
	free(list->items);
}

void options_set_defaults(struct settings *settings)
{
	struct error error;

	*settings = (struct settings){ 0 };
	for (const struct option_row *row = option_rows; row->name; row++)
		if (row->fallback && !options_set(settings, row, row->fallback, &error))
			abort();
}

void options_release(struct settings *settings)
{
	for (const struct option_row *row = option_rows; row->name; row++) {
		void *place = locate_setting(settings, row);

		if (row->type == OPTION_TEXT)
			free(*(char **)place);
		if (row->type == OPTION_LIST)
			release_list(place);
	}
	for_each(section, settings->services, settings->service_count) {
		free(section->name);
		release_list(&section->online);
		release_list(&section->latency);
		release_list(&section->slo);
		free(section->governor);
	}
	free(settings->services);
	*settings = (struct settings){ 0 };
}

const struct option_row *options_nearest(const char *name)
{
	const struct option_row *nearest = NULL;
	size_t shortest = MOST_TYPING_ERRORS + 1;

	for (const struct option_row *row = option_rows; row->name; row++) {
		size_t distance = text_after(row->name, name) ? 1 : text_distance(name, row->name);

		if (distance < shortest) {
			shortest = distance;
			nearest = row;
		}
	}
	return nearest;
}

bool options_list_contains(const char *names, const char *name)
{
	return find_word(names, " ", name) >= 0;
}

bool options_command_accepts(const struct option_row *row, const char *command)
{
	return !row->commands || options_list_contains(row->commands, command);
}
