#include "widgets/list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "qos/memory.h"
#include "qos/text.h"

void list_release(struct list *list)
{
	free(list->all);
	free(list->rows);
	free(list->row_states);
}

void list_clear(struct list *list)
{
	list->all_count = list->count = 0;
	list->is_selected = false;
}

void list_add(struct list *list, const void *item, struct list_id id)
{
	size_t position = list->all_count;

	*ARRAY_PUSH(list->all, list->all_count) = (struct list_row){ .item = item,
								     .id = id,
								     .top_item = item,
								     .position = position,
								     .top_position = position };
}

void list_add_child(struct list *list, const void *item, struct list_id id)
{
	size_t top = list->all[list->all_count - 1].top_position;

	list_add(list, item, id);
	struct list_row *child = &list->all[list->all_count - 1];

	child->is_child = list->all[top].is_group = true;
	child->top_item = list->all[top].item;
	child->top_position = top;
}

static bool is_same_id(struct list_id one, struct list_id other)
{
	return one.major == other.major && one.minor == other.minor;
}

static struct list_row_state *find_row_state(const struct list *list, const struct list_row *row)
{
	for_each(state, list->row_states, list->row_state_count)
		if (is_same_id(state->id, row->id) && state->is_group == row->is_group)
			return state;
	return NULL;
}

static struct list_row_state *ensure_row_state(struct list *list, const struct list_row *row)
{
	struct list_row_state *state = find_row_state(list, row);

	if (!state) {
		state = ARRAY_PUSH(list->row_states, list->row_state_count);
		*state = (struct list_row_state){ .id = row->id, .is_group = row->is_group };
	}
	return state;
}

/*
 * Copies the remembered tags and folding to the new rows, and forgets those of items that have
 * gone.
 */
static void apply_row_states(struct list *list)
{
	size_t kept = 0;

	for_each(row, list->all, list->all_count) {
		struct list_row_state *state = find_row_state(list, row);

		row->is_tagged = state && state->is_tagged;
		row->is_unfolded = state && state->is_unfolded;
		if (state)
			state->is_present = row->is_tagged || row->is_unfolded;
	}
	for_each(state, list->row_states, list->row_state_count) {
		if (state->is_present) {
			state->is_present = false;
			list->row_states[kept++] = *state;
		}
	}
	list->row_state_count = kept;
}

/* Reads the next range of a list such as "0-3,6", and steps past it. It is false at the end. */
static bool next_range(const char **text, long *first, long *last)
{
	char *end;

	*text += strspn(*text, ", ");
	*first = *last = strtol(*text, &end, 10);
	if (end == *text)
		return false;
	if (*end == '-' && isdigit((unsigned char)*++end))
		*last = strtol(end, &end, 10);
	*text = end;
	return true;
}

static bool ranges_overlap(const char *ones, const char *others)
{
	for (long first, last; next_range(&ones, &first, &last);) {
		const char *rest = others;

		for (long from, to; next_range(&rest, &from, &to);)
			if (first <= to && from <= last)
				return true;
	}
	return false;
}

static bool matches_filter(const struct list *list, const void *item)
{
	const char *gpus = text_after(list->filter, LIST_GPU_FILTER);
	struct column_field field;

	if (!list->filter[0] || (gpus && !gpus[0]))
		return true;
	for_each(column, list->table->columns, list->table->count) {
		if (gpus && column->flags & COLUMN_GPUS) {
			column_get(column, item, &field);
			return ranges_overlap(gpus, field.text);
		}
	}
	for_each(column, list->table->columns, list->table->count) {
		if (!(column->flags & COLUMN_SEARCHED))
			continue;
		column_get(column, item, &field);
		if (strcasestr(field.text, list->filter) ||
		    (field.alias && strcasestr(field.alias, list->filter)))
			return true;
	}
	return false;
}

/*
 * Adds a top-level row and its children to the shown rows, as far as the filter and the folding
 * allow. If only some children match the filter, the group is unfolded to show them.
 */
static void add_shown_rows(struct list *list, struct list_row *top)
{
	struct list_row *end = list->all + list->all_count;
	bool is_match = matches_filter(list, top->item);
	size_t first = list->count;

	top->is_unfolded |= !is_match;
	*ARRAY_PUSH(list->rows, list->count) = *top;
	for (struct list_row *child = top + 1; child < end && child->is_child; child++)
		if (top->is_unfolded && (is_match || matches_filter(list, child->item)))
			*ARRAY_PUSH(list->rows, list->count) = *child;
	if (!is_match && list->count == first + 1)
		list->count = first;
}

/* An unknown value sorts last in either direction. */
static int compare_items(const struct list *list, const void *left, const void *right)
{
	struct column_field one, other;

	column_get(list->sort, left, &one);
	column_get(list->sort, right, &other);
	if (one.known != other.known)
		return one.known ? -1 : 1;
	int order = COMPARE(one.order, other.order);

	if (!order)
		order = strverscmp(one.text, other.text);
	return list->descending ? -order : order;
}

/* Groups are ordered by their top rows, and children stay under their own group. */
static int compare_rows(const void *left, const void *right, void *list)
{
	const struct list_row *one = left, *other = right;
	int order = 0;

	if (one->top_position != other->top_position)
		order = compare_items(list, one->top_item, other->top_item);
	else if (one->is_child && other->is_child)
		order = compare_items(list, one->item, other->item);
	return order ? order : COMPARE(one->position, other->position);
}

/*
 * Returns the index of the row that was selected before the refill, or -1 if it has gone. If it has
 * joined a folded group, or its group has shrunk to one item, that row stands in for it.
 */
static int find_chosen(const struct list *list)
{
	size_t top_position = SIZE_MAX;
	int nearest = -1;

	for_each(row, list->all, list->all_count)
		if (is_same_id(row->id, list->chosen.id))
			top_position = row->top_position;
	for_each(row, list->rows, list->count) {
		if (is_same_id(row->id, list->chosen.id) && row->is_group == list->chosen.is_group)
			return (int)(row - list->rows);
		if (row->position == top_position)
			nearest = (int)(row - list->rows);
	}
	return nearest;
}

void list_arrange(struct list *list)
{
	apply_row_states(list);
	list->count = 0;
	for_each(row, list->all, list->all_count)
		if (!row->is_child)
			add_shown_rows(list, row);
	if (list->sort && list->count > 1)
		qsort_r(list->rows, list->count, sizeof(*list->rows), compare_rows, list);
	int index = list->has_chosen ? find_chosen(list) : 0;

	list->is_selected = false;
	if (index >= 0)
		list_select(list, index);
}

const struct list_row *list_selected(const struct list *list)
{
	return list->is_selected ? &list->rows[list->cursor] : NULL;
}

size_t list_tagged_count(const struct list *list)
{
	size_t count = 0;

	for_each(row, list->rows, list->count)
		count += row->is_tagged;
	return count;
}

void list_select(struct list *list, int index)
{
	if (!list->count || list->is_text)
		return;
	list->cursor = MAX(MIN(index, (int)list->count - 1), 0);
	list->chosen = list->rows[list->cursor];
	list->has_chosen = list->is_selected = true;
}

void list_move(struct list *list, int rows)
{
	if (list->is_text)
		list->top = MAX(MIN(list->top + rows, (int)list->count - list_page_rows(list)), 0);
	else /* What followed a row that has gone is already under the cursor. */
		list_select(list, list->cursor + rows - (!list->is_selected && rows == 1));
}

void list_set_filter(struct list *list, const char *filter)
{
	text_format(list->filter, sizeof(list->filter), "%s", filter);
	list_arrange(list);
	if (!list->is_selected || (filter[0] && !matches_filter(list, list_selected(list)->item)))
		list_select(list, list->count > 1 && !matches_filter(list, list->rows[0].item));
}

void list_sort_by(struct list *list, const struct column *column)
{
	list->descending = column == list->sort ? !list->descending : column->flags & COLUMN_AMOUNT;
	list->sort = column;
	list_arrange(list);
}

void list_set_unfolded(struct list *list, bool is_unfolded)
{
	const struct list_row *row = list_selected(list);

	if (row && (row->is_group || row->is_child)) {
		ensure_row_state(list, &list->all[row->top_position])->is_unfolded = is_unfolded;
		list_arrange(list);
	}
}

void list_toggle_tag(struct list *list)
{
	const struct list_row *row = list_selected(list);

	if (row) {
		ensure_row_state(list, row)->is_tagged = !row->is_tagged;
		list_arrange(list);
	}
}

void list_clear_tags(struct list *list)
{
	for_each(state, list->row_states, list->row_state_count)
		state->is_tagged = false;
	list_arrange(list);
}
