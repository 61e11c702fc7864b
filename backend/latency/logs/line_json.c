#include "latency/logs/line_json.h"

#include <json.h>
#include <string.h>

#include "latency/logs/line_text.h"
#include "latency/store/value_parse.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/units.h"

/* Adds @value. A "unit" that stands beside it in @parent must agree with that of its name. */
static void add_member(struct line_fields *fields, struct field_name name, json_object *value,
		       json_object *parent, bool owns_unit)
{
	json_object *unit = json_object_object_get(parent, "unit");
	int64_t unit_ns = unit ? units_time_scale(json_object_get_string(unit)) : 0;
	struct error error;
	double ms = 0;
	bool is_parsed;

	if (owns_unit && unit && (!unit_ns || (name.unit_ns && name.unit_ns != unit_ns)))
		is_parsed = error_set(&error, STATUS_FAILED,
				      "its \"unit\" is unknown or not that of its name; use ns, "
				      "us, ms or s");
	else
		is_parsed = value_parse(json_object_get_string(value),
					name.unit_ns ? name.unit_ns : unit_ns, &ms, &error);
	line_fields_add(fields, name, ms, is_parsed ? NULL : &error);
}

/* Returns whether @object itself has a value under a known name. */
static bool search_members(struct line_fields *fields, json_object *object)
{
	bool has_value = false;
	json_object_iter member;

	json_object_object_foreachC(object, member)
	{
		size_t length = strlen(member.key);
		struct field_name name = field_name_parse(member.key, length);
		bool is_object = json_object_is_type(member.val, json_type_object);
		json_object *value =
			is_object ? json_object_object_get(member.val, "value") : member.val;

		if (line_fields_note_key(fields, member.key, length) &&
		    json_object_is_type(member.val, json_type_string))
			line_text_note_words(fields, json_object_get_string(member.val));
		if (!name.rank || !value)
			continue;
		add_member(fields, name, value, is_object ? member.val : object, is_object);
		has_value = true;
	}
	return has_value;
}

/*
 * Searches the objects inside @object only if it has no value itself. Returns whether it found one.
 */
/* NOLINTNEXTLINE(misc-no-recursion): the tokener has limited the depth */
static bool search_object(struct line_fields *fields, json_object *object)
{
	bool has_value = false;
	json_object_iter member;

	if (search_members(fields, object))
		return true;
	json_object_object_foreachC(object, member)
	{
		size_t length = strlen(member.key);
		uint64_t subject = fields->subject;
		bool is_summary = fields->is_summary;

		if (!json_object_is_type(member.val, json_type_object) ||
		    field_name_has_summary(member.key, length))
			continue;
		line_fields_note_word(fields, member.key, length);
		if (search_object(fields, member.val)) {
			has_value = true;
			continue;
		}
		/* An object without a latency says nothing about those of the others. */
		fields->subject = subject;
		fields->is_summary = is_summary;
	}
	return has_value;
}

bool line_json_search(struct line_fields *fields, const char *line)
{
	json_tokener *tokener = memory_require(json_tokener_new_ex(LIMIT_JSON_DEPTH));

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	json_object *object = json_tokener_parse_ex(tokener, line, (int)strlen(line));
	enum json_tokener_error cause = json_tokener_get_error(tokener);

	json_tokener_free(tokener);
	if (!object)
		return error_set(fields->error, STATUS_FAILED,
				 "not JSON (%s); write one object a line",
				 cause == json_tokener_continue ? "cut off"
								: json_tokener_error_desc(cause));
	search_object(fields, object);
	json_object_put(object);
	return true;
}
