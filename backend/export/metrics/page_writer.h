/*
 * Writes Prometheus' text format from tables. A group stands for one kind of item in a snapshot,
 * such as a GPU, and has a table row for each family (a metric name) that describes such items.
 * The format wants a family's series together, so the group's items are walked once for each
 * family.
 */
#ifndef EXPORT_METRICS_PAGE_WRITER_H
#define EXPORT_METRICS_PAGE_WRITER_H

#include "qos/snapshot.h"
#include "qos/strbuf.h"
#include "snapshot/schema.h"

#define PAGE_PREFIX "gputop_qos_"
#define PAGE_MAX_SERIES 2048 /* in one family */
#define PAGE_MAX_LABEL_BYTES 200

struct page_writer;

/* One row of a table. The family is a counter if its name ends in _total, and else a gauge. */
struct exported_family {
	const char *name, *help;
	/* The value is this member of the item, divided by `divisor`. MEMBER() sets all three. */
	enum field_type type;
	size_t offset;
	double divisor;
	/* If this is set, it writes the series of one item instead. */
	void (*write)(struct page_writer *page, const void *item, const struct strbuf *labels);
	bool is_histogram;
};

#define MEMBER_OVER(owner, member, by)                                                             \
	.type = TYPE_OF_FIELD(owner, member), .offset = offsetof(owner, member), .divisor = (by)
#define MEMBER(owner, member) MEMBER_OVER(owner, member, 1)

/* One kind of item in a snapshot, and the families that describe each such item. */
struct metric_group {
	/* Calls page_writer_add_item() for each item in @snapshot. */
	void (*walk)(struct page_writer *page, const struct snapshot *snapshot);
	const struct exported_family *families;
	size_t family_count;
};

// clang-format off
#define METRIC_GROUP(walk, families) { (walk), (families), ARRAY_SIZE(families) }
// clang-format on

/*
 * The labels of a series are text that is already escaped: `gpu="0",name="MI308X"`. These two
 * return @labels, which may be NULL for none, with one more. A NULL or empty @value adds nothing.
 */
struct strbuf page_writer_label(const struct strbuf *labels, const char *name, const char *value);
struct strbuf page_writer_number_label(const struct strbuf *labels, const char *name, double value);

/* Writes the current family's series for @item. */
void page_writer_add_item(struct page_writer *page, const void *item, const struct strbuf *labels);

/*
 * Writes one series of the current family, whose name gets @suffix. It leaves out an unknown
 * value, a repeated series, and those past PAGE_MAX_SERIES.
 */
void page_writer_add_series(struct page_writer *page, const char *suffix,
			    const struct strbuf *labels, struct opt_real value);
/* Writes a series with a `state` label for each of @names. Only that of @current is 1. */
void page_writer_add_states(struct page_writer *page, const struct strbuf *labels,
			    const struct enum_names *names, unsigned current);

/* Returns the whole page, to be released with free(). @groups ends in NULL. */
char *page_writer_format(const struct metric_group *const *groups, const struct snapshot *snapshot);

#endif
