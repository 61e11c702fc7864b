#include "node/kernel_names/name_table.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "node/kernel_names/kernel_names.h"
#include "qos/memory.h"
#include "qos/text.h"

/* Past this, full names are not kept, and names that share a label are told apart by hash. */
#define MOST_NAME_BYTES (8 << 20)
#define MOST_WORDS 4
#define LONGEST_WORD 28

struct table_name {
	uint64_t hash;
	char *label, *full;
	size_t references;
	size_t index; /* in name_table.names */
	char text[KERNEL_NAME_BYTES];
	/* While the texts are being made, this is the word by which its group is being split. */
	char word[LONGEST_WORD + 1];
};

static int compare_identities(const void *one, const void *other)
{
	const struct table_name *first = one, *second = other;

	return COMPARE(first->hash, second->hash) ?: strcmp(first->label, second->label);
}

struct table_name *name_table_add(struct name_table *table, uint64_t hash, const char *label,
				  const char *full_name)
{
	const struct table_name key = { .hash = hash, .label = (char *)label };
	struct table_name **found = tfind(&key, &table->tree, compare_identities);

	if (found) {
		(*found)->references++;
		return *found;
	}
	struct table_name *name = memory_alloc(1, sizeof(*name));

	*name = (struct table_name){
		.hash = hash,
		.label = memory_copy_text(label),
		.full = memory_copy_text(table->name_bytes < MOST_NAME_BYTES ? full_name : ""),
		.references = 1,
		.index = table->count,
	};
	memory_require(tsearch(name, &table->tree, compare_identities));
	*ARRAY_PUSH(table->names, table->count) = name;
	table->name_bytes += strlen(name->full);
	table->has_changed = true;
	return name;
}

void name_table_release(struct name_table *table, struct table_name *name)
{
	if (!name || --name->references)
		return;
	tdelete(name, &table->tree, compare_identities);
	table->names[name->index] = table->names[--table->count];
	table->names[name->index]->index = name->index;
	table->name_bytes -= strlen(name->full);
	table->has_changed = true;
	free(name->label);
	free(name->full);
	free(name);
	if (!table->count) {
		free(table->names);
		table->names = NULL;
	}
}

/* An underscore joins the words of a C++ identifier, but parts the fields of a generated name. */
static bool is_in_word(const struct table_name *name, bool is_cpp, size_t offset)
{
	return isalnum((unsigned char)name->full[offset]) || (is_cpp && name->full[offset] == '_');
}

/* Gives each name the first word in which the @count names do not all agree. */
static void find_differing_words(struct table_name **names, size_t count)
{
	bool is_cpp = strchr(names[0]->full, '(');
	size_t common = strlen(names[0]->full);

	for (size_t i = 1; i < count; i++) {
		size_t same = 0;

		while (same < common && names[i]->full[same] == names[0]->full[same])
			same++;
		common = same;
	}
	while (common && is_in_word(names[0], is_cpp, common - 1))
		common--;
	for (size_t i = 0; i < count; i++) {
		size_t start = common, length = 0;

		while (names[i]->full[start] && !is_in_word(names[i], is_cpp, start))
			start++;
		while (length < LONGEST_WORD && is_in_word(names[i], is_cpp, start + length))
			length++;
		text_format(names[i]->word, sizeof(names[i]->word), "%.*s", (int)length,
			    length ? names[i]->full + start : "");
	}
}

static int compare_labels(const void *one, const void *other)
{
	return strcmp((*(struct table_name *const *)one)->label,
		      (*(struct table_name *const *)other)->label);
}

static int compare_words(const void *one, const void *other)
{
	return strcmp((*(struct table_name *const *)one)->word,
		      (*(struct table_name *const *)other)->word);
}

/* Returns how many names at the start equal the first. */
static size_t count_equal(struct table_name **names, size_t count, compare_function *compare)
{
	size_t equal = 1;

	while (equal < count && compare(names, names + equal) == 0)
		equal++;
	return equal;
}

/* Completes the texts of @count names that are the same so far, and have @words in brackets. */
// NOLINTNEXTLINE(misc-no-recursion): it goes MOST_WORDS deep
static void append_differing_words(struct table_name **names, size_t count, int words)
{
	const char *separator = words ? ", " : " [";

	if (count == 1) {
		text_append(names[0]->text, KERNEL_NAME_BYTES, "%s", words ? "]" : "");
		return;
	}
	find_differing_words(names, count);
	array_sort(names, count, sizeof(struct table_name *), compare_words);
	if (words == MOST_WORDS || count_equal(names, count, compare_words) == count) {
		for (size_t i = 0; i < count; i++)
			text_append(names[i]->text, KERNEL_NAME_BYTES, "%s#%08x]", separator,
				    (uint32_t)(names[i]->hash ^ names[i]->hash >> 32));
		return;
	}
	for (size_t i = 0; i < count; i++)
		text_append(names[i]->text, KERNEL_NAME_BYTES, "%s%s", separator,
			    names[i]->word[0] ? names[i]->word : "-");
	for (size_t first = 0, equal; first < count; first += equal) {
		equal = count_equal(names + first, count - first, compare_words);
		append_differing_words(names + first, equal, words + 1);
	}
}

static void make_texts(struct name_table *table)
{
	struct table_name **names = table->names;

	array_sort(names, table->count, sizeof(struct table_name *), compare_labels);
	for (size_t i = 0; i < table->count; i++)
		text_format(names[i]->text, KERNEL_NAME_BYTES, "%s", names[i]->label);
	for (size_t first = 0, equal; first < table->count; first += equal) {
		equal = count_equal(names + first, table->count - first, compare_labels);
		append_differing_words(names + first, equal, 0);
	}
	for (size_t i = 0; i < table->count; i++)
		names[i]->index = i;
	table->has_changed = false;
}

const char *name_table_text(struct name_table *table, const struct table_name *name)
{
	if (table->has_changed)
		make_texts(table);
	return name->text;
}
