/* Every source of data, with nothing cut. */
#include "keys/governor_key.h"
#include "panels/panels.h"
#include "qos/memory.h"
#include "views/text_page.h"

static void add_governor(struct page *page, const struct governor_status *governor)
{
	page_add_heading(page, "Governor");
	page_add(page, STYLE_PLAIN, "", words_known(governor->reason));
	if (governor->alarm)
		page_add(page, STYLE_ERROR, "", governor->alarm);
	for_each(job, governor->jobs, governor->job_count)
		page_add(page, job->governed ? STYLE_PLAIN : STYLE_WARNING, "",
			 governing_describe_job(job).text);
}

static void draw(struct console *console, struct canvas *canvas, struct rect area)
{
	struct page *page = page_begin(console_view_state(console), area.width);

	page_add_heading(page, "Sources");
	for_each(source, console->snapshot->sources, console->snapshot->source_count)
		page_add(page, source->state == SOURCE_OK ? STYLE_PLAIN : STYLE_WARNING, "",
			 words_source(source).text);
	if (governing_status(console->snapshot))
		add_governor(page, console->snapshot->governor);
	page_draw(page, canvas, area);
}

static const struct panel page_panel = { page_wish, draw, .priority = 7, .fills = true };
static const struct panel *const panels[] = { &header_panel, &page_panel, &key_bar_panel, NULL };

const struct view sources_view = {
	.name = "Sources",
	.panels = panels,
	.create = page_create,
	.destroy = page_destroy,
	.list = page_list,
};
