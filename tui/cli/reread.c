#include "cli/reread.h"

#include <stdlib.h>

#include "qos/config.h"
#include "qos/memory.h"
#include "qos/text.h"

static bool is_option_equal(const struct option_row *row, const struct settings *one,
			    const struct settings *other)
{
	const void *first = (const char *)one + row->offset;
	const void *second = (const char *)other + row->offset;

	switch (row->type) {
	case OPTION_FLAG:
		return *(const bool *)first == *(const bool *)second;
	case OPTION_TEXT:
		return text_equal(*(char *const *)first, *(char *const *)second);
	case OPTION_LIST:
		return text_list_equal(first, second);
	case OPTION_NUMBER:
	case OPTION_CHOICE:
		return *(const int *)first == *(const int *)second;
	default:
		return *(const uint64_t *)first == *(const uint64_t *)second;
	}
}

static const struct service_settings *find_section(const struct settings *settings,
						   const char *name)
{
	for_each(section, settings->services, settings->service_count)
		if (text_equal(section->name, name))
			return section;
	return NULL;
}

static void list_changed_sections(const struct settings *present, const struct settings *next,
				  struct strbuf *changes)
{
	for_each(section, next->services, next->service_count) {
		const struct service_settings *before = find_section(present, section->name);

		if (!before || !text_list_equal(&before->online, &section->online) ||
		    !text_list_equal(&before->latency, &section->latency) ||
		    !text_list_equal(&before->slo, &section->slo) ||
		    !text_equal(before->governor, section->governor))
			strbuf_append_item(changes, ", ", "[service %s]", section->name);
	}
	for_each(section, present->services, present->service_count)
		if (!find_section(next, section->name))
			strbuf_append_item(changes, ", ", "[service %s]", section->name);
}

/*
 * A file is applied whole or not at all. Half of one could hold jobs that the operator meant to
 * spare, as when it adds both an `offline` key and `dry-run`.
 */
static bool list_changes(const char *path, const struct settings *present,
			 const struct settings *next, struct strbuf *changes, struct error *error)
{
	struct strbuf fixed = { 0 };

	for (const struct option_row *row = option_rows; row->name; row++)
		if (options_is_config_key(row) && !is_option_equal(row, present, next))
			strbuf_append_item(row->reloads ? changes : &fixed, ", ", "%s", row->name);
	list_changed_sections(present, next, changes);
	return !fixed.length ||
	       error_set(error, STATUS_REFUSED,
			 "%.200s: a change of %s needs a restart; restart serve, or undo that "
			 "change and reload",
			 path, fixed.text);
}

static void release_settings(struct settings *settings)
{
	options_release(settings);
	free(settings);
}

static struct settings *read_settings(const struct settings_reader *reader, int fd,
				      const struct settings *present, struct strbuf *changes,
				      struct error *error)
{
	struct settings *next = memory_alloc(1, sizeof(*next));

	options_set_defaults(next);
	if (options_read_config_fd(next, fd, reader->path, error) &&
	    arguments_apply(reader->context, next, error) &&
	    list_changes(reader->path, present, next, changes, error))
		return next;
	release_settings(next);
	return NULL;
}

struct settings_reader reread_make_reader(const struct arguments *arguments,
					  const struct settings *settings)
{
	return (struct settings_reader){
		.path = settings->config || settings->demo ? settings->config : CONFIG_PATH,
		.context = arguments,
		.read = read_settings,
		.release = release_settings,
	};
}
