#include "latency/scrape/exposition.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

static bool is_blank(char character)
{
	return character == ' ' || character == '\t';
}

static bool starts_name(char character)
{
	return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
	       character == '_' || character == ':';
}

static char *skip_name(char *text)
{
	if (starts_name(*text))
		while (starts_name(*text) || (*text >= '0' && *text <= '9'))
			text++;
	return text;
}

/* Undoes the escapes in place. Returns what follows the closing quote, or NULL. */
static char *parse_quoted(char *text)
{
	char *out = text;

	for (; *text != '"'; text++) {
		bool is_escape =
			*text == '\\' && (text[1] == '\\' || text[1] == '"' || text[1] == 'n');

		if (!*text)
			return NULL;
		text += is_escape;
		*out++ = (char)(is_escape && *text == 'n' ? '\n' : *text);
	}
	*out = '\0';
	return text + 1;
}

static char *parse_label(char *name, struct exposition_label *label)
{
	char *name_end = skip_name(name), *equals = text_skip_blanks(name_end);

	if (name_end == name || *equals != '=')
		return NULL;
	char *quote = text_skip_blanks(equals + 1);

	*name_end = '\0';
	*label = (struct exposition_label){ name, quote + 1 };
	return *quote == '"' ? parse_quoted(quote + 1) : NULL;
}

static const char *parse_labels(char **rest, struct exposition_sample *sample)
{
	char *text = text_skip_blanks(*rest);

	while (*text != '}') {
		if (sample->label_count == EXPOSITION_MAX_LABELS)
			return "it has more than the limit of 64 labels";
		text = parse_label(text, &sample->labels[sample->label_count++]);
		text = text ? text_skip_blanks(text) : NULL;
		if (!text || (*text != ',' && *text != '}'))
			return "its labels are not written as {name=\"value\",...}";
		text = text_skip_blanks(text + (*text == ','));
	}
	*rest = text + 1;
	return NULL;
}

static const char *parse_name_and_labels(char **rest, struct exposition_sample *sample)
{
	char *name = *rest, *end = skip_name(name), *brace = text_skip_blanks(end);

	sample->name = name;
	sample->name_length = (size_t)(end - name);
	sample->label_count = 0;
	if (end == name || (*end && *end != '{' && !is_blank(*end)))
		return "it does not start with the name of a metric";
	*rest = *brace == '{' ? brace + 1 : end;
	return *brace == '{' ? parse_labels(rest, sample) : NULL;
}

/* Returns what follows the number and its blanks, or NULL. */
static char *parse_number(const char *text, double *value)
{
	const char *digits = text + (*text == '+' || *text == '-');
	char *end;

	*value = strtod(text, &end);
	if (end == text || (*end && !is_blank(*end)) ||
	    (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X')))
		return NULL;
	return text_skip_blanks(end);
}

const char *exposition_parse(char *line, size_t length, struct exposition_sample *sample)
{
	char *rest = text_skip_blanks(line);
	double timestamp;

	sample->name_length = 0;
	if (*rest == '#' || rest == line + length)
		return NULL;
	if (memchr(line, '\0', length))
		return "it is binary or UTF-16";
	const char *fault = parse_name_and_labels(&rest, sample);

	if (fault)
		return fault;
	rest = parse_number(text_skip_blanks(rest), &sample->value);
	if (!rest)
		return "its value is not a number such as 12.5";
	if (*rest && *rest != '#')
		rest = parse_number(rest, &timestamp);
	/* An exemplar follows a '#'. */
	return rest && (!*rest || *rest == '#') ? NULL : "more than a timestamp follows its value";
}

const char *exposition_parse_series(char *text, struct exposition_sample *sample)
{
	char *rest = text_skip_blanks(text);
	const char *fault = parse_name_and_labels(&rest, sample);

	return fault || !*text_skip_blanks(rest) ? fault : "more than labels follows its name";
}

const char *exposition_label(const struct exposition_sample *sample, const char *name)
{
	for_each(label, sample->labels, sample->label_count)
		if (strcmp(label->name, name) == 0)
			return label->value;
	return NULL;
}

double exposition_label_number(const struct exposition_sample *sample, const char *name)
{
	const char *text = exposition_label(sample, name);
	double value = NAN;
	const char *rest = text ? parse_number(text, &value) : NULL;

	return rest && !*rest ? value : NAN;
}
