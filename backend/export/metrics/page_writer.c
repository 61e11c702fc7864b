#include "export/metrics/page_writer.h"

#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qos/text.h"

struct page_writer {
	FILE *stream;
	const struct exported_family *family;
	void *written;	 /* a tsearch() tree of the family's series so far, to find repeats */
	size_t count;	 /* series in this family */
	size_t left_out; /* series on the whole page */
};

struct strbuf page_writer_label(const struct strbuf *labels, const char *name, const char *value)
{
	struct strbuf more = labels ? *labels : (struct strbuf){ 0 };
	char clean[PAGE_MAX_LABEL_BYTES + 1], escaped[2 * sizeof(clean)], *end = escaped;

	if (!value || !*value)
		return more;
	/* text_format() also replaces newlines, and a character that the limit cut in two. */
	for (const char *next = text_format(clean, sizeof(clean), "%s", value); *next; next++) {
		if (*next == '"' || *next == '\\')
			*end++ = '\\';
		*end++ = *next;
	}
	*end = '\0';
	strbuf_append_item(&more, ",", "%s=\"%s\"", name, escaped);
	return more;
}

struct strbuf page_writer_number_label(const struct strbuf *labels, const char *name, double value)
{
	char text[32];

	return page_writer_label(labels, name, text_format(text, sizeof(text), "%.12g", value));
}

static const char *get_type_name(const struct exported_family *family)
{
	if (family->is_histogram)
		return "histogram";
	return text_equal(strrchr(family->name, '_'), "_total") ? "counter" : "gauge";
}

static int compare_names(const void *one, const void *other)
{
	return strcmp(one, other);
}

void page_writer_add_series(struct page_writer *page, const char *suffix,
			    const struct strbuf *labels, struct opt_real value)
{
	const struct exported_family *family = page->family;
	bool has_labels = labels && labels->length;
	char name[sizeof(labels->text) + 128];

	if (!value.known || !isfinite(value.value))
		return;
	snprintf(name, sizeof(name), PAGE_PREFIX "%s%s%s%s%s", family->name, suffix,
		 has_labels ? "{" : "", has_labels ? labels->text : "", has_labels ? "}" : "");
	if (page->count == PAGE_MAX_SERIES || tfind(name, &page->written, compare_names)) {
		page->left_out++;
		return;
	}
	memory_require(tsearch(memory_copy_text(name), &page->written, compare_names));
	if (!page->count++)
		fprintf(page->stream, "# HELP " PAGE_PREFIX "%s %s\n# TYPE " PAGE_PREFIX "%s %s\n",
			family->name, family->help, family->name, get_type_name(family));
	fprintf(page->stream, "%s %.15g\n", name, value.value);
}

void page_writer_add_states(struct page_writer *page, const struct strbuf *labels,
			    const struct enum_names *names, unsigned current)
{
	for (unsigned state = 0; state < names->count; state++) {
		struct strbuf all = page_writer_label(labels, "state", names->words[state]);

		page_writer_add_series(page, "", &all, known_real(state == current));
	}
}

static struct opt_real read_member(enum field_type type, const void *member)
{
	const struct opt_bool *flag = member;
	const struct opt_int *number = member;

	switch (type) {
	case FIELD_BOOL:
		return known_real(*(const bool *)member);
	case FIELD_INT:
		return known_real(*(const int *)member);
	case FIELD_INT64:
		return known_real((double)*(const int64_t *)member);
	case FIELD_OPT_BOOL:
		return (struct opt_real){ flag->known, flag->value };
	case FIELD_OPT_INT:
		return (struct opt_real){ number->known, (double)number->value };
	case FIELD_OPT_REAL:
		return *(const struct opt_real *)member;
	default:
		return (struct opt_real){ 0 };
	}
}

void page_writer_add_item(struct page_writer *page, const void *item, const struct strbuf *labels)
{
	const struct exported_family *family = page->family;

	if (family->write) {
		family->write(page, item, labels);
		return;
	}
	struct opt_real value = read_member(family->type, (const char *)item + family->offset);

	value.value /= family->divisor;
	page_writer_add_series(page, "", labels, value);
}

static void begin_family(struct page_writer *page, const struct exported_family *family)
{
	tdestroy(page->written, free);
	page->written = NULL;
	page->count = 0;
	page->family = family;
}

char *page_writer_format(const struct metric_group *const *groups, const struct snapshot *snapshot)
{
	static const struct exported_family left_out = {
		.name = "series_left_out",
		.help = "Series that were past a family's limit, or had another's labels.",
	};
	char *text = NULL;
	size_t length;
	struct page_writer page = { .stream = memory_require(open_memstream(&text, &length)) };

	for (; *groups; groups++) {
		for_each(family, (*groups)->families, (*groups)->family_count) {
			begin_family(&page, family);
			(*groups)->walk(&page, snapshot);
		}
	}
	begin_family(&page, &left_out);
	page_writer_add_series(&page, "", NULL, known_real((double)page.left_out));
	begin_family(&page, NULL);
	return memory_require(fclose(page.stream) == 0 ? text : NULL);
}
