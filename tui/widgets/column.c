#include "widgets/column.h"

#include <inttypes.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"
#include "qos/units.h"

void column_get(const struct column *column, const void *item, struct column_field *field)
{
	*field = (struct column_field){ .text = COLUMN_UNKNOWN };
	column->get(item, field);
	if (!field->known)
		field->style = STYLE_FAINT;
}

void column_set(struct column_field *field, double order, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_vformat(field->text, sizeof(field->text), format, arguments);
	va_end(arguments);
	field->order = order;
	field->known = true;
}

void column_set_text(struct column_field *field, const char *text)
{
	if (text)
		column_set(field, 0, "%s", text);
}

void column_set_none(struct column_field *field)
{
	column_set(field, 0, COLUMN_NONE);
	field->style = STYLE_FAINT;
}

void column_set_int(struct column_field *field, struct opt_int value)
{
	if (value.known)
		column_set(field, (double)value.value, "%" PRId64, value.value);
}

void column_set_hex(struct column_field *field, struct opt_int value)
{
	if (value.known)
		column_set(field, (double)(uint64_t)value.value, "0x%" PRIx64,
			   (uint64_t)value.value);
}

void column_set_bytes(struct column_field *field, struct opt_int value)
{
	if (value.known)
		column_set(field, (double)value.value, "%s", units_bytes(value.value).text);
}

void column_set_count(struct column_field *field, struct opt_real value)
{
	if (value.known)
		column_set(field, value.value, "%s", units_count(value.value).text);
}

void column_set_bool(struct column_field *field, struct opt_bool value)
{
	if (value.known)
		column_set(field, value.value, "%s", value.value ? "yes" : "no");
}

/*
 * Decides the order in which columns are dropped. Priorities are doubled, which leaves a free rank
 * just below the highest for @favoured.
 */
static void rank_columns(const struct column_table *table, const struct column *favoured,
			 const int *wanted, int *ranks)
{
	int highest = 0;

	for (size_t i = 0; i < table->count; i++) {
		bool is_blank = table->columns[i].flags & COLUMN_SPARSE && wanted[i] <= 1;

		ranks[i] = is_blank ? -1 : 2 * table->columns[i].priority;
		highest = MAX(highest, ranks[i]);
	}
	if (favoured && ranks[favoured - table->columns] < highest)
		ranks[favoured - table->columns] = highest - 1;
}

/* Returns the number of cells that this frees, or 0 if only one column is left. */
static int drop_lowest_column(const struct column_table *table, const int *ranks, int *widths)
{
	size_t least = 0, shown = 0;

	for (size_t i = 0; i < table->count; i++)
		if (widths[i] && (!shown++ || ranks[i] <= ranks[least]))
			least = i;
	if (shown < 2)
		return 0;
	int freed = widths[least] + 1;

	widths[least] = 0;
	return freed;
}

void column_fit(const struct column_table *table, const struct column *favoured, const int *wanted,
		int room, int *widths)
{
	int spare = room + 1, ranks[COLUMN_MAX] = { 0 };

	rank_columns(table, favoured, wanted, ranks);
	for (size_t i = 0; i < table->count; i++) {
		const struct column *column = &table->columns[i];

		widths[i] = MAX(column->width, (int)strlen(column->title));
		if (!(column->flags & COLUMN_ELASTIC))
			widths[i] = MAX(widths[i], wanted[i]);
		spare -= widths[i] + 1;
	}
	for (int freed = 1; spare < 0 && freed; spare += freed)
		freed = drop_lowest_column(table, ranks, widths);
	for (int before = 0; spare > 0 && spare != before;) {
		before = spare;
		for (size_t i = 0; i < table->count && spare > 0; i++) {
			if (widths[i] && widths[i] < wanted[i]) {
				widths[i]++;
				spare--;
			}
		}
	}
}
