/* The state of a view that is a page of text: wrapped to the screen, scrolled and filtered. */
#ifndef VIEWS_TEXT_PAGE_H
#define VIEWS_TEXT_PAGE_H

#include "widgets/layout.h"
#include "widgets/list.h"

struct console;

void *page_create(void);
void page_destroy(void *state);
struct list *page_list(void *page);
struct layout_wish page_wish(const struct console *console, int width);

/* To draw one: page_begin(), add all of its text, page_draw(). */
struct page *page_begin(void *state, int width);
void page_add_heading(struct page *page, const char *text);
/* @text hangs beside @term. */
void page_add(struct page *page, enum style style, const char *term, const char *text);
void page_draw(struct page *page, struct canvas *canvas, struct rect area);

#endif
