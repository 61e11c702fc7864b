#include "latency/logs/line_text.h"

#include <ctype.h>
#include <string.h>

#include "latency/store/value_parse.h"
#include "qos/text.h"

#define BLANKS " \t"
#define QUOTES "\"'"
#define URL_ENDS BLANKS QUOTES "|"

struct text_search {
	struct line_fields *fields;
	const char *line, *first_digit;
	const char *plain_value;  /* where the value of the last ordinary key starts */
	const char *message;	  /* where the value of the last key such as "msg" starts */
	const char *message_end;  /* the quote that closes that value */
	const char *settings_end; /* where the last value such as that of "args={...}" ends */
	size_t depth;		  /* of braces, whose words are data and not the line's subject */
	bool follows_part;	  /* the word before names a part of a request, such as "queue" */
	bool has_open_quote[2];	  /* a quote of QUOTES was never closed, so none later will be */
};

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '-')
		length++;
	return length;
}

/* Skips the "(ms)" of "latency (ms): 12". */
static const char *skip_bracketed_unit(const char *text)
{
	const char *open = text + (*text == ' ');
	size_t length = *open == '(' || *open == '[' ? value_unit_length(open + 1) : 0;

	return length && (open[length + 1] == ')' || open[length + 1] == ']') ? open + length + 2
									      : text;
}

/* Returns whether the value before @rest is part of a row, of a range or of a mean and spread. */
static bool precedes_number(const char *rest)
{
	const char *next = text_skip_blanks(rest);

	return value_precedes_another(rest) || (*rest == '-' && isdigit((unsigned char)rest[1])) ||
	       text_after(next, "±") || text_after(next, "+/-");
}

/* Returns what follows the value, which is where the search goes on. */
static const char *add_value(struct line_fields *fields, struct field_name name, const char *value)
{
	struct error error;
	double ms = 0;
	const char *rest = value_parse_prefix(value, name.unit_ns, &ms, &error);
	bool is_parsed = rest != NULL;

	if (rest && precedes_number(rest))
		is_parsed = error_set(&error, STATUS_FAILED,
				      "it has several numbers; pick one with --latency-regex");
	else if (rest && *text_skip_blanks(rest) == '%')
		is_parsed = error_set(&error, STATUS_FAILED,
				      "it is a share; log a duration such as 'latency: 12 ms'");
	else if (rest && name.metric != METRIC_TPOT && (*rest == '/' || text_after(rest, " per ")))
		is_parsed = error_set(&error, STATUS_FAILED,
				      "it is a rate; if it is the time per token, use "
				      "--latency-regex 'tpot:THE TEXT BEFORE THE VALUE([0-9.]+)'");
	line_fields_add(fields, name, ms, is_parsed ? NULL : &error);
	if (rest)
		return rest;
	/* The "min" of a refused value must not be taken for a minimum. */
	rest = value + strspn(value, "0123456789.");
	return rest + value_unit_length(rest);
}

/* Reads the name at @word and its value. Returns what follows them, or NULL if there are none. */
static const char *read_field(struct text_search *search, const char *word, const char *word_end)
{
	const char *name_end = skip_bracketed_unit(word_end);
	const char *value = name_end + strspn(name_end, QUOTES BLANKS);
	bool is_assigned = *value == ':' || *value == '=';

	if (is_assigned)
		value += 1 + strspn(value + 1, QUOTES BLANKS);
	if (!value_starts_with_number(value) || search->follows_part)
		return NULL;
	struct field_name name = field_name_parse(word, (size_t)(name_end - word));

	if (!name.rank || (name.rank == FIELD_NAME_VAGUE && !is_assigned))
		return NULL;
	/* "Test duration (s): 48", with no time or id before it, is a row of a load tool's table.
	 */
	search->fields->is_summary |= field_name_fits_anything(&name) && name_end != word_end &&
				      word > search->line && value <= search->first_digit;
	search->fields->is_summary |= word < search->settings_end;
	search->fields->values->may_be_no_request |= !is_assigned;
	return add_value(search->fields, name, value);
}

/* Returns where the sign is if the word that ends at @end is a key, as in "limit = 10". */
static const char *find_sign(const char *end)
{
	if (text_after(end, " = ") && value_starts_with_number(end + 3))
		return end + 1;
	return end + (*end && strchr(QUOTES, *end));
}

/* Returns the bracket that closes the one at @text, or the end of the line. */
static const char *find_group_end(const char *text)
{
	size_t depth = 0;
	char quote = '\0';

	for (; *text; text++) {
		if (quote && *text == '\\' && text[1])
			text++;
		else if (*text == quote)
			quote = '\0';
		else if (quote)
			continue;
		else if (strchr(QUOTES, *text))
			quote = *text;
		else if (strchr("({", *text))
			depth++;
		else if (strchr(")}", *text) && !--depth)
			break;
	}
	return text;
}

/* Reads a word that is not the name of a latency: a key, a key's value or a word of the message. */
static void read_other_word(struct text_search *search, const char *word, size_t length)
{
	const char *sign = find_sign(word + length);
	const char *value = *sign == '=' || *sign == ':' ? text_skip_blanks(sign + 1) : NULL;
	bool is_group = (value ? *value : *sign) == '{' || *sign == '(' ||
			(*sign == '.' && field_name_parse(sign + 1, word_length(sign + 1)).rank);

	search->follows_part =
		word != search->plain_value &&
		(field_name_is_among(word, length,
				     "queue token inter-token per-token prefill decode") ||
		 (*sign == '%' && isdigit((unsigned char)*word)));
	/* k6 writes a percentile as "p(95)", and Python writes its settings as "Namespace(...)". */
	search->fields->is_summary |=
		*sign == '(' && field_name_is_among(word, length, "p namespace");
	/* "summary: 100 requests" is a label, though it looks like a key and its value. */
	search->fields->is_summary |= word[length] == ':' && value &&
				      value_starts_with_number(value) && !search->depth &&
				      field_name_is_among(word, length, "summary benchmark");
	if (is_group && word >= search->settings_end && field_name_has_summary(word, length)) {
		/* A request may log its own settings as one field, beside its latency. */
		if (value && (*sign == '=' || sign > word + length))
			search->settings_end = find_group_end(value);
		else if (word == search->plain_value && *sign == '(')
			search->settings_end = find_group_end(sign);
		else
			search->fields->is_summary = true;
		search->follows_part = false;
		return;
	}
	if (word == search->plain_value || *sign == '{')
		return;
	/* A colon may also end a label, as in "p99: latency=9ms". */
	if (value && !is_group &&
	    (*sign == '=' || value_starts_with_number(value) ||
	     (*value && strchr(QUOTES, *value)))) {
		search->follows_part = false;
		if (line_fields_note_key(search->fields, word, length))
			search->message = value;
		else
			search->plain_value = value + (*value && strchr(QUOTES, *value));
	} else if (!search->depth || word - 1 == search->message) {
		line_fields_note_word(search->fields, word, length);
	}
}

/*
 * Returns where the search goes on after the quote at @quote. Quoted text may be a client's, such
 * as a prompt, so it is skipped unless it is one word or the line's message.
 */
static const char *skip_quoted(struct text_search *search, const char *quote)
{
	bool *is_open = &search->has_open_quote[*quote == '\''];
	const char *end = quote + 1;

	/* A quote inside a word is an apostrophe. */
	if (*is_open || quote == search->message_end ||
	    (quote > search->line && isalnum((unsigned char)quote[-1])))
		return quote + 1;
	while (*end && *end != *quote)
		end += *end == '\\' && end[1] ? 2 : 1;
	*is_open = !*end;
	if (*is_open)
		return quote + 1;
	if (quote != search->message &&
	    skip_bracketed_unit(quote + 1 + word_length(quote + 1)) != end)
		return end + 1;
	search->message_end = end;
	return quote + 1;
}

static const char *read_word(struct text_search *search, const char *word, size_t length)
{
	const char *rest = read_field(search, word, word + length);

	/* A line with an option is a command that was logged, so its values are settings. */
	search->fields->is_summary |= text_after(word, "--") && isalpha((unsigned char)word[2]);
	if (!rest) {
		read_other_word(search, word, length);
		return word + length;
	}
	/* A quote that closes the value must not be taken to open a text. */
	return rest + (*rest && strchr(QUOTES, *rest));
}

void line_text_search(struct line_fields *fields, const char *line)
{
	struct text_search search = { .fields = fields,
				      .line = line,
				      .settings_end = line,
				      .first_digit = line + strcspn(line, "0123456789") };

	for (const char *text = line; *text;) {
		size_t length = word_length(text);

		if (length) {
			text = read_word(&search, text, length);
		} else if (*text == '/' || *text == '?' || *text == '&') {
			text += strcspn(text, URL_ENDS);
			search.follows_part = false;
		} else if (strchr(QUOTES, *text)) {
			text = skip_quoted(&search, text);
		} else {
			search.follows_part &= *text != ',' && *text != '|' && *text != ')';
			search.depth += *text == '{';
			search.depth -= *text == '}' && search.depth;
			text++;
		}
	}
}

void line_text_note_words(struct line_fields *fields, const char *text)
{
	while (*text) {
		size_t length = word_length(text);
		const char *sign = find_sign(text + length);

		if (!length) {
			text += *text == '/' ? strcspn(text, URL_ENDS) : 1;
		} else if (*sign == '=') {
			/* A field in a message, such as "limit=10", is not the message's subject.
			 */
			bool is_subject = line_fields_note_key(fields, text, length);

			text = sign + 1 + (is_subject ? 0 : word_length(sign + 1));
		} else {
			line_fields_note_word(fields, text, length);
			text += length;
		}
	}
}
