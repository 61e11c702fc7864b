#include "latency/scrape/page_parser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

/* It must stay finite in any unit. */
#define LARGEST_BOUND 1e100
#define ROWS_PER_BIN 32
#define FNV_START UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static uint64_t hash_text(uint64_t hash, const char *text)
{
	do
		hash = (hash ^ (unsigned char)*text) * FNV_PRIME;
	while (*text++);
	return hash ^ (hash >> 29);
}

/* The order of labels does not matter, and an empty one is an absent one. */
static uint64_t hash_labels(const struct exposition_sample *sample, const char *left_out)
{
	uint64_t total = 0;

	for_each(label, sample->labels, sample->label_count)
		if (*label->value && !text_equal(label->name, left_out))
			total += hash_text(hash_text(FNV_START, label->name), label->value);
	return total;
}

static const char *add_row(struct intake *page, const struct exposition_sample *sample,
			   const struct metric_family *family, enum part part)
{
	const char *key_name = part == PART_QUANTILE ? "quantile" : NULL;

	if (part == PART_BUCKET)
		key_name = "le";
	double key = key_name ? exposition_label_number(sample, key_name) : 0;

	if (isnan(key) || (key != INFINITY && fabs(key) > LARGEST_BOUND))
		return "its le or quantile is not a usable number";
	if (part != PART_SUM && part != PART_QUANTILE &&
	    (!isfinite(sample->value) || sample->value < 0))
		return "its count is negative or not finite";
	*ARRAY_PUSH(page->rows, page->row_count) = (struct intake_row){
		.labels = hash_labels(sample, key_name),
		.family = (uint32_t)(family - page->catalog->families),
		.line = (uint32_t)page->lines.number,
		.part = part,
		.key = key,
		.value = sample->value,
	};
	return NULL;
}

static void suggest(struct intake *page, const struct exposition_sample *sample)
{
	size_t length = sample->name_length - MIN(sample->name_length, strlen("_sum"));
	char *name = page->suggestion;

	if (name[0] || length >= sizeof(page->suggestion) ||
	    !text_after(sample->name + length, "_sum"))
		return;
	text_format(name, sizeof(page->suggestion), "%.*s", (int)length, sample->name);
	if (text_after(name, "go_") ||
	    (!catalog_unit_of(name) && !strstr(name, "latency") && !strstr(name, "duration")))
		name[0] = '\0';
}

static const char *take_line(struct intake *page, char *line, size_t length)
{
	struct exposition_sample sample;
	const char *fault = line ? exposition_parse(line, length, &sample)
				 : "it is longer than the limit of 64 KiB";

	if (fault || !sample.name_length)
		return fault;
	page->samples++;
	suggest(page, &sample);
	for_each(family, page->catalog->families, page->catalog->count) {
		enum part part = catalog_match(family, &sample);

		if (part && !fault)
			fault = add_row(page, &sample, family, part);
	}
	return fault;
}

static void count_line(struct intake *page, char *line, size_t length)
{
	const char *fault = take_line(page, line, length);

	if (fault && !page->bad_lines++)
		text_format(page->bad_line, sizeof(page->bad_line), "line %zu: %s",
			    page->lines.number, fault);
}

/* A page whose lines end in CR alone arrives as its first line. */
static void handle_line(void *context, char *line, size_t length)
{
	struct intake *page = context;
	bool is_first = line && page->lines.number == 1;

	for (char *end; is_first && (end = memchr(line, '\r', length)); line = end + 1) {
		*end = '\0';
		count_line(page, line, (size_t)(end - line));
		length -= (size_t)(end - line) + 1;
		page->lines.number++;
	}
	count_line(page, line, length);
}

void intake_start(struct intake *page, const struct catalog *catalog)
{
	*page = (struct intake){
		.catalog = catalog,
		.lines = { .handle = handle_line, .context = page, .limit = LIMIT_LINE_BYTES },
	};
}

bool intake_check_size(uint64_t bytes, struct error *error)
{
	return bytes <= LIMIT_PAGE_BYTES ||
	       error_set(error, STATUS_FAILED,
			 "the page is larger than the limit of %zu MiB; check the URL",
			 LIMIT_PAGE_BYTES / MIB);
}

bool intake_feed(struct intake *page, char *bytes, size_t count, struct error *error)
{
	page->bytes += count;
	if (!intake_check_size(page->bytes, error))
		return false;
	lines_feed(&page->lines, bytes, count);
	return true;
}

static int compare_series(const struct intake_row *one, const struct intake_row *other)
{
	if (one->family != other->family)
		return COMPARE(one->family, other->family);
	if (one->labels != other->labels)
		return COMPARE(one->labels, other->labels);
	return one->part != other->part ? COMPARE(one->part, other->part)
					: COMPARE(one->key, other->key);
}

static int compare_rows(const void *one, const void *other)
{
	const struct intake_row *first = one, *second = other;
	int order = compare_series(first, second);

	return order ? order : COMPARE(first->line, second->line);
}

static size_t bin_of(const struct intake_row *row, size_t bins_per_family)
{
	return row->family * bins_per_family +
	       (size_t)((row->labels >> 32) * bins_per_family >> 32);
}

/* Linear, unlike one qsort(): the labels' hashes spread the rows over small bins, in order. */
static void sort_rows(struct intake *page)
{
	size_t bins_per_family = page->row_count / ROWS_PER_BIN + 1;
	size_t bins = page->catalog->count * bins_per_family;
	uint32_t *next = memory_alloc(bins + 1, sizeof(*next));
	struct intake_row *sorted = memory_resize(NULL, page->row_count, sizeof(*sorted));

	for_each(row, page->rows, page->row_count)
		next[bin_of(row, bins_per_family) + 1]++;
	for (size_t bin = 1; bin < bins; bin++)
		next[bin] += next[bin - 1];
	for_each(row, page->rows, page->row_count)
		sorted[next[bin_of(row, bins_per_family)]++] = *row;
	for (size_t bin = 0, first = 0; bin < bins; first = next[bin++])
		array_sort(sorted + first, next[bin] - first, sizeof(*sorted), compare_rows);
	free(next);
	free(page->rows);
	page->rows = sorted;
}

/* The later of two counts, as in a file to which pages were appended. */
static void drop_repeats(struct intake *page)
{
	size_t kept = 0;

	for_each(row, page->rows, page->row_count) {
		if (kept && compare_series(&page->rows[kept - 1], row) == 0)
			kept--;
		page->rows[kept++] = *row;
	}
	page->row_count = kept;
}

bool intake_finish(struct intake *page, struct error *error)
{
	lines_finish(&page->lines);
	sort_rows(page);
	drop_repeats(page);
	if (!page->row_count && page->bad_lines && page->bad_lines >= page->samples)
		return error_set(error, STATUS_FAILED,
				 "not a Prometheus page (%s); check the URL, which usually ends in "
				 "/metrics",
				 page->bad_line);
	return page->samples ||
	       error_set(error, STATUS_FAILED,
			 "the page is empty; check that the server has its metrics turned on");
}

void intake_release(struct intake *page)
{
	lines_discard(&page->lines);
	free(page->rows);
	page->rows = NULL;
	page->row_count = 0;
}
