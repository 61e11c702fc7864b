#include "control/services/service_config.h"

#include <ctype.h>
#include <stdlib.h>

#include "qos/memory.h"
#include "qos/slo.h"

static bool parse_objectives(struct arena *arena, const struct text_list *texts,
			     struct objectives *objectives, struct error *error)
{
	struct slo *slos;
	size_t count;

	if (!slo_parse_all(texts, &slos, &count, error))
		return false;
	for_each(slo, slos, count)
		*ARENA_PUSH(arena, objectives->items, objectives->count) =
			arena_format(arena, "%s:%s", enum_word(&metric_names, slo->metric),
				     slo_format(slo).text);
	free(slos);
	return true;
}

static const char *copy_in_lower_case(struct arena *arena, const char *text)
{
	char *copy = (char *)arena_text(arena, text);

	for (char *at = copy; at && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return copy;
}

static bool add_section(struct service_config *config, const struct service_settings *given,
			int root_fd, struct error *error)
{
	struct arena *arena = &config->arena;
	struct service_section *section =
		ARENA_PUSH(arena, config->sections, config->section_count);

	section->name = arena_text(arena, given->name);
	section->policy = copy_in_lower_case(arena, given->governor);
	for_each(text, given->latency.items, given->latency.count)
		*ARRAY_PUSH(section->latency.items, section->latency.count) =
			memory_copy_text(*text);
	for_each(text, given->online.items, given->online.count) {
		struct match *match = match_parse(*text, root_fd, error);

		if (!match)
			return false;
		*ARENA_PUSH(arena, section->matches, section->match_count) = match;
	}
	if (given->slo.count)
		return parse_objectives(arena, &given->slo, &section->objectives, error);
	section->objectives = config->objectives;
	return true;
}

struct service_config *service_config_new(const struct settings *settings, int root_fd,
					  struct error *error)
{
	struct service_config *config = memory_alloc(1, sizeof(*config));
	bool is_good = parse_objectives(&config->arena, &settings->slo, &config->objectives, error);

	for_each(given, settings->services, settings->service_count)
		is_good = is_good && (add_section(config, given, root_fd, error) ||
				      error_prefix(error, "[service %s]", given->name));
	if (is_good)
		return config;
	service_config_free(config);
	return NULL;
}

void service_config_free(struct service_config *config)
{
	if (!config)
		return;
	for_each(section, config->sections, config->section_count) {
		for_each(match, section->matches, section->match_count)
			match_release(*match);
		for_each(text, section->latency.items, section->latency.count)
			free(*text);
		free(section->latency.items);
	}
	arena_clear(&config->arena);
	free(config);
}

bool service_section_covers(const struct service_section *section, const struct process *process)
{
	for_each(match, section->matches, section->match_count)
		if (match_covers(*match, process))
			return true;
	return false;
}
