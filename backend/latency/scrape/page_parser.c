#include "latency/scrape/page_parser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "qos/memory.h"
#include "qos/text.h"

/* A bucket's bound may not be larger than this, so that it stays finite in any unit. */
#define LARGEST_BOUND 1e100
#define ROWS_PER_BIN 32

static uint64_t hash_text(uint64_t hash, const char *text)
{
	do
		hash = hash64_add(hash, (unsigned char)*text);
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
			total += hash_text(hash_text(HASH64_START, label->name), label->value);
	return total;
}

/*
 * Moves the ranks of an SGLang process from the row's labels to its key, so that the processes
 * which serve the same requests share their labels. A dp_rank has requests of its own, and stays.
 */
static void move_ranks_to_key(struct page_row *row, const struct exposition_sample *sample)
{
	uint64_t ranks = 0;

	for_each(label, sample->labels, sample->label_count)
		if (*label->value &&
		    (strcmp(label->name, "tp_rank") == 0 || strcmp(label->name, "pp_rank") == 0 ||
		     strcmp(label->name, "moe_ep_rank") == 0))
			ranks += hash_text(hash_text(HASH64_START, label->name), label->value);
	row->labels -= ranks;
	row->key = (double)ranks;
}

static void note_label_set(struct page_parser *page, const struct page_row *row,
			   const struct exposition_sample *sample)
{
	const struct metric_family *family = &page->known->families[row->family];
	const char *model =
		family->model_label ? exposition_label(sample, family->model_label) : NULL;

	if (model || family->has_assumed_labels)
		label_sets_note(&page->label_sets[row->family],
				model ? hash_text(HASH64_START, model) : row->labels, sample,
				family->model_label);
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
	struct page_row *row = ARRAY_PUSH(page->rows, page->row_count);

	*row = (struct page_row){
		.labels = hash_labels(sample, key_name),
		.family = (uint32_t)(family - page->known->families),
		.line = (uint32_t)page->lines.number,
		.part = part,
		.key = key,
		.value = sample->value,
	};
	if (family->is_repeated_by_ranks)
		move_ranks_to_key(row, sample);
	if ((part == PART_COUNT || (part == PART_BUCKET && key == INFINITY)) && sample->value > 0)
		note_label_set(page, row, sample);
	return NULL;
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
	if (!page->row_count)
		timed_families_note(&page->timed, &sample);
	for_each(family, page->known->families, page->known->count) {
		if (!known_metrics_may_match(family, &sample))
			continue;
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
		.label_sets = memory_alloc(known->count, sizeof(*page->label_sets)),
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
		if (next[bin] - first > 1)
			array_sort(sorted + first, next[bin] - first, sizeof(*sorted),
				   compare_rows);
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
	free(page->label_sets);
	page->label_sets = NULL;
	free(page->rows);
	page->rows = NULL;
	page->row_count = 0;
}
