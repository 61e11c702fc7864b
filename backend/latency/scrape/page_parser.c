#include "latency/scrape/page_parser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

/* A bucket's bound may not be larger than this, so that it stays finite in any unit. */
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

/*
 * Hashes all labels but @left_out. As in Prometheus, their order does not matter, and an empty
 * label equals an absent one.
 */
static uint64_t hash_labels(const struct exposition_sample *sample, const char *left_out)
{
	uint64_t total = 0;

	for_each(label, sample->labels, sample->label_count)
		if (*label->value && !text_equal(label->name, left_out))
			total += hash_text(hash_text(FNV_START, label->name), label->value);
	return total;
}

static const char *add_row(struct page_parser *page, const struct exposition_sample *sample,
			   const struct metric_family *family, enum family_part part)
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
	*ARRAY_PUSH(page->rows, page->row_count) = (struct page_row){
		.labels = hash_labels(sample, key_name),
		.family = (uint32_t)(family - page->known->families),
		.line = (uint32_t)page->lines.number,
		.part = part,
		.key = key,
		.value = sample->value,
	};
	return NULL;
}

/* Remembers the first family that looks like a latency, other than the Go runtime's. */
static void note_suggestion(struct page_parser *page, const struct exposition_sample *sample)
{
	size_t length = sample->name_length - MIN(sample->name_length, strlen("_sum"));
	char *name = page->suggestion;

	if (name[0] || length >= sizeof(page->suggestion) ||
	    !text_after(sample->name + length, "_sum"))
		return;
	text_format(name, sizeof(page->suggestion), "%.*s", (int)length, sample->name);
	if (text_after(name, "go_") ||
	    (!known_metrics_unit_of(name) && !strstr(name, "latency") && !strstr(name, "duration")))
		name[0] = '\0';
}

/* Returns what is wrong with the line, or NULL. */
static const char *parse_line(struct page_parser *page, char *line, size_t length)
{
	struct exposition_sample sample;
	const char *fault = line ? exposition_parse(line, length, &sample)
				 : "it is longer than the limit of 64 KiB";

	if (fault || !sample.name_length)
		return fault;
	page->samples++;
	note_suggestion(page, &sample);
	for_each(family, page->known->families, page->known->count) {
		enum family_part part = known_metrics_match(family, &sample);

		if (part && !fault)
			fault = add_row(page, &sample, family, part);
	}
	return fault;
}

static void count_line(struct page_parser *page, char *line, size_t length)
{
	const char *fault = parse_line(page, line, length);

	if (fault && !page->bad_lines++)
		text_format(page->bad_line, sizeof(page->bad_line), "line %zu: %s",
			    page->lines.number, fault);
}

/*
 * A page whose lines end in CR alone arrives as one first line, which is split here. The option
 * cr_ends_line would also split at a CR inside a label's value, which the format allows.
 */
static void handle_line(void *context, char *line, size_t length)
{
	struct page_parser *page = context;
	bool is_first = line && page->lines.number == 1;

	for (char *end; is_first && (end = memchr(line, '\r', length)); line = end + 1) {
		*end = '\0';
		count_line(page, line, (size_t)(end - line));
		length -= (size_t)(end - line) + 1;
		page->lines.number++;
	}
	count_line(page, line, length);
}

void page_parser_start(struct page_parser *page, const struct known_metrics *known)
{
	*page = (struct page_parser){
		.known = known,
		.lines = { .handle = handle_line, .context = page, .limit = LIMIT_LINE_BYTES },
	};
}

bool page_parser_check_size(uint64_t bytes, struct error *error)
{
	return bytes <= LIMIT_PAGE_BYTES ||
	       error_set(error, STATUS_FAILED,
			 "the page is larger than the limit of %zu MiB; check the URL",
			 LIMIT_PAGE_BYTES / MIB);
}

bool page_parser_feed(struct page_parser *page, char *bytes, size_t count, struct error *error)
{
	page->bytes += count;
	if (!page_parser_check_size(page->bytes, error))
		return false;
	lines_feed(&page->lines, bytes, count);
	return true;
}

static int compare_series(const struct page_row *one, const struct page_row *other)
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
	const struct page_row *first = one, *second = other;
	int order = compare_series(first, second);

	return order ? order : COMPARE(first->line, second->line);
}

static size_t bin_of(const struct page_row *row, size_t bins_per_family)
{
	return row->family * bins_per_family +
	       (size_t)((row->labels >> 32) * bins_per_family >> 32);
}

/*
 * This is a bucket sort: the labels' hashes spread the rows evenly over small bins that are
 * already in order, so it takes linear time, unlike one qsort(). It serves the benchmark of a 32
 * MiB page, test_a_page_at_the_limit in tests/bench/bench_scrape.py.
 */
static void sort_rows(struct page_parser *page)
{
	size_t bins_per_family = page->row_count / ROWS_PER_BIN + 1;
	size_t bins = page->known->count * bins_per_family;
	uint32_t *next = memory_alloc(bins + 1, sizeof(*next));
	struct page_row *sorted = memory_resize(NULL, page->row_count, sizeof(*sorted));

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

/* Of two rows for one series, the later is kept, as suits a file to which pages were appended. */
static void drop_repeats(struct page_parser *page)
{
	size_t kept = 0;

	for_each(row, page->rows, page->row_count) {
		if (kept && compare_series(&page->rows[kept - 1], row) == 0)
			kept--;
		page->rows[kept++] = *row;
	}
	page->row_count = kept;
}

bool page_parser_finish(struct page_parser *page, struct error *error)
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

void page_parser_release(struct page_parser *page)
{
	lines_discard(&page->lines);
	free(page->rows);
	page->rows = NULL;
	page->row_count = 0;
}
