#include "latency/logs/line_fields.h"

#include <ctype.h>
#include <string.h>

#include "base/hash.h"
#include "qos/memory.h"

/* These words differ between the lines of one kind. */
#define INCIDENTAL_WORDS                                                                           \
	"trace debug info notice warn warning error get post put patch delete head options "       \
	"jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun am pm"
#define SUBJECT_KEYS                                                                               \
	"msg message event op operation type kind name metric stat span stage phase logger "       \
	"component"

static uint64_t hash_word(uint64_t hash, const char *word, size_t length)
{
	for (size_t i = 0; i < length; i++)
		hash = hash64_add(hash, (unsigned)tolower((unsigned char)word[i]));
	return hash;
}

void line_fields_add(struct line_fields *fields, struct field_name name, double ms,
		     const struct error *error)
{
	struct opt_real *value = &fields->values->ms[name.metric];
	bool is_repeated = name.rank == fields->names[name.metric].rank;

	if (name.rank < fields->names[name.metric].rank)
		return;
	if (error)
		*fields->error = *error;
	else if (is_repeated && value->known && value->value != ms)
		error_set(fields->error, STATUS_FAILED,
			  "it has several %s latencies; pick one with --latency-regex",
			  enum_word(&metric_names, name.metric));
	fields->is_invalid[name.metric] =
		error || (is_repeated && (fields->is_invalid[name.metric] || value->value != ms));
	fields->names[name.metric] = name;
	*value = (struct opt_real){ !error, ms };
}

bool line_fields_note_key(struct line_fields *fields, const char *key, size_t length)
{
	fields->is_summary |= field_name_is_among(key, length, "percentile quantile");
	fields->has_statistic |=
		field_name_has_statistic(key, length) && field_name_parse(key, length).unit_ns;
	return field_name_is_among(key, length, SUBJECT_KEYS);
}

void line_fields_note_word(struct line_fields *fields, const char *word, size_t length)
{
	fields->is_summary |= field_name_is_summary(word, length);
	/* A word with a digit is a time, an address or an id, which differs in each line. */
	for (size_t i = 0; i < length; i++)
		if (isdigit((unsigned char)word[i]))
			return;
	if (!field_name_is_among(word, length, INCIDENTAL_WORDS))
		fields->subject = hash_word(fields->subject, word, length);
}

bool line_fields_have_value(const struct line_fields *fields)
{
	for_each(name, fields->names, METRIC_COUNT)
		if (name->rank)
			return true;
	return false;
}

enum log_line_kind line_fields_finish(struct line_fields *fields)
{
	const struct field_name *request = &fields->names[METRIC_REQUEST];
	struct log_line_values *values = fields->values;

	if (!line_fields_have_value(fields))
		return LOG_LINE_UNRELATED;
	values->may_be_no_request |= field_name_fits_anything(request);
	/* Beside statistics, a duration is that of the whole run. */
	if (fields->is_summary || (fields->has_statistic && field_name_fits_anything(request))) {
		error_set(fields->error, STATUS_FAILED,
			  "it is a summary or a setting, not one request; log each request, or "
			  "pick the lines with --latency-regex");
		return LOG_LINE_UNRELATED;
	}
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		const char *name = fields->names[metric].name;

		if (fields->is_invalid[metric])
			return LOG_LINE_INVALID;
		if (name)
			values->subjects[metric] = hash_word(fields->subject, name, strlen(name));
	}
	return LOG_LINE_VALUES;
}
