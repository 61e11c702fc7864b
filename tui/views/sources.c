/*
 * The Sources view, which the i key opens: a page with the state of every source of data and of the
 * governor. It has the whole of each message, which the panels may have had to cut. views/views.h
 * declares the view, and the table in views/views.c lists it.
 */
#include "panels/panels.h"
#include "qos/memory.h"
#include "tables/format.h"
#include "views/text_page.h"

static void add_governor(struct text_page *page, const struct governor_status *governor)
{
	text_page_add_heading(page, "Governor");
	text_page_add(page, STYLE_PLAIN, "", format_or_unknown(governor->reason));
	if (governor->alarm)
		text_page_add(page, STYLE_ERROR, "", governor->alarm);
	for_each(job, governor->jobs, governor->job_count)
		text_page_add(page, job->governed ? STYLE_PLAIN : STYLE_WARNING, "",
			      format_governed_job(job).text);
}

static void draw_sources_view(struct console *console, struct canvas *canvas, struct rect area)
{
	struct text_page *page = text_page_begin(console_view_state(console), area.width);

	text_page_add_heading(page, "Sources");
	for_each(source, console->snapshot->sources, console->snapshot->source_count)
		text_page_add(page, source->state == SOURCE_OK ? STYLE_PLAIN : STYLE_WARNING, "",
			      format_source(source).text);
	if (rows_active_governor(console->snapshot))
		add_governor(page, console->snapshot->governor);
	text_page_draw(page, canvas, area);
}

static const struct panel page_panel = {
	.measure = text_page_measure, .draw = draw_sources_view, .priority = 7, .fills = true
};
static const struct panel *const panels[] = { &header_panel, &page_panel, &key_bar_panel, NULL };

const struct view sources_view = {
	.name = "Sources",
	.panels = panels,
	.create = text_page_create,
	.destroy = text_page_destroy,
	.list = text_page_list,
};
