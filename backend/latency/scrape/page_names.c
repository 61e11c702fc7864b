#include "latency/scrape/page_names.h"

#include <string.h>

#include "latency/scrape/known_metrics.h"
#include "qos/memory.h"
#include "qos/strbuf.h"
#include "qos/text.h"

void timed_families_note(struct timed_families *timed, const struct exposition_sample *sample)
{
	size_t length = sample->name_length - MIN(sample->name_length, strlen("_sum"));
	char name[PAGE_NAME_BYTES];

	if (timed->has_more || length >= sizeof(name) || !text_after(sample->name + length, "_sum"))
		return;
	memcpy(name, sample->name, length);
	name[length] = '\0';
	for (size_t i = timed->count; i--;)
		if (strcmp(timed->names[i], name) == 0)
			return;
	/* The Go runtime times its garbage collector on the page of every Go program. */
	if (text_after(name, "go_") || !known_metrics_is_timed(name))
		return;
	timed->has_more = timed->count == PAGE_MAX_TIMED_FAMILIES;
	if (!timed->has_more)
		memcpy(timed->names[timed->count++], name, length + 1);
}

/* The operator may paste a listed value between a shell's quotes, which it must not end. */
static bool is_safe_to_paste(const char *value)
{
	for (; *value; value++)
		if (*value < ' ' || *value > '~' || strchr("'\"\\", *value))
			return false;
	return true;
}

void label_sets_note(struct label_sets *sets, uint64_t hash, const struct exposition_sample *sample,
		     const char *only_label)
{
	struct strbuf labels;

	if (sets->count == PAGE_MAX_LABEL_SETS)
		return;
	for_each(seen, sets->hashes, sets->count)
		if (*seen == hash)
			return;
	sets->hashes[sets->count++] = hash;
	strbuf_clear(&labels);
	for_each(label, sample->labels, sample->label_count) {
		if (text_equal(label->name, "le") ||
		    (only_label && !text_equal(label->name, only_label)))
			continue;
		if (!is_safe_to_paste(label->value))
			return;
		strbuf_append_item(&labels, ",", "%s=\"%s\"", label->name, label->value);
	}
	if (labels.length &&
	    strlen(sets->list) + strlen(" {}") + labels.length < sizeof(sets->list))
		text_append(sets->list, sizeof(sets->list), "%s{%s}", sets->listed++ ? " " : "",
			    labels.text);
}
