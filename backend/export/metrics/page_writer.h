/* Writes Prometheus' text format from tables: one row for each family of series. */
#ifndef EXPORT_METRICS_PAGE_WRITER_H
#define EXPORT_METRICS_PAGE_WRITER_H

#include "qos/snapshot.h"
#include "snapshot/schema.h"

#define PAGE_PREFIX "gputop_qos_"
#define PAGE_MAX_SERIES 2048 /* in one family */
#define PAGE_MAX_LABEL_BYTES 200

struct page_writer;

/* Already escaped: `gpu="0",name="MI308X"`. Zeroed is none. */
struct metric_labels {
	char text[2048];
};

/* A name that ends in _total is a counter's. */
struct exported_family {
	const char *name, *help;
	/* Either a member of the subject's struct, and what it is divided by, ... */
	enum field_type type;
	size_t offset;
	double divisor;
	/* ... or a function that writes the series of one such struct. */
	void (*write)(struct page_writer *page, const void *item,
		      const struct metric_labels *labels);
	bool is_histogram;
};

#define MEMBER_OVER(owner, member, by)                                                             \
	.type = TYPE_OF_FIELD(owner, member), .offset = offsetof(owner, member), .divisor = (by)
#define MEMBER(owner, member) MEMBER_OVER(owner, member, 1)

/* A kind of thing in a snapshot, and the families that describe each one. */
struct metric_group {
	/* Calls page_writer_add_item() for each. */
	void (*walk)(struct page_writer *page, const struct snapshot *snapshot);
	const struct exported_family *families;
	size_t family_count;
};

// clang-format off
#define METRIC_GROUP(walk, families) { (walk), (families), ARRAY_SIZE(families) }
// clang-format on

/* @labels may be NULL. A NULL @value, which is unknown, adds nothing. */
struct metric_labels page_writer_label(const struct metric_labels *labels, const char *name,
				       const char *value);
struct metric_labels page_writer_number_label(const struct metric_labels *labels, const char *name,
					      double value);

void page_writer_add_item(struct page_writer *page, const void *item,
			  const struct metric_labels *labels);

/* Leaves out an unknown value, a repeated series, and those past the limit. */
void page_writer_add_series(struct page_writer *page, const char *suffix,
			    const struct metric_labels *labels, struct opt_real value);
/* A series for each of @names, of which only that of @current is 1. */
void page_writer_add_states(struct page_writer *page, const struct metric_labels *labels,
			    const struct enum_names *names, unsigned current);

/* @subjects ends in NULL. Release the text with free(). */
char *page_writer_format(const struct metric_group *const *groups, const struct snapshot *snapshot);

#endif
