/* The state of a view that is a page of text: wrapped to the screen, scrolled and filtered. */
#ifndef VIEWS_TEXT_PAGE_H
#define VIEWS_TEXT_PAGE_H

#include "widgets/layout.h"
#include "widgets/list.h"

struct console;

void *text_page_create(void);
void text_page_destroy(void *state);
struct list *text_page_list(void *page);
struct height_request text_page_measure(const struct console *console, int width);

/* To draw one: text_page_begin(), add all of its text, text_page_draw(). */
struct text_page *text_page_begin(void *state, int width);
void text_page_add_heading(struct text_page *page, const char *text);
/* @text hangs beside @term. */
void text_page_add(struct text_page *page, enum style style, const char *term, const char *text);
void text_page_draw(struct text_page *page, struct canvas *canvas, struct rect area);

#endif
