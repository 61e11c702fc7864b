/*
 * The shared implementation of the views that are a page of text (Help and Sources). The text is
 * wrapped to the screen, and kept in a list, which provides scrolling and filtering.
 */
#ifndef VIEWS_TEXT_PAGE_H
#define VIEWS_TEXT_PAGE_H

#include "widgets/layout.h"
#include "widgets/list.h"

struct console;

/* These fit the callbacks of struct view and struct panel. */
void *text_page_create(void);
void text_page_destroy(void *state);
struct list *text_page_list(void *page);
struct height_request text_page_measure(const struct console *console, int width);

/*
 * To draw a page, call text_page_begin() with the view's state, add all of the text, and call
 * text_page_draw().
 */
struct text_page *text_page_begin(void *state, int width);
void text_page_add_heading(struct text_page *page, const char *text);
/* Adds a paragraph. Unless @term is "", it is put on the left, and @text is indented beside it. */
void text_page_add(struct text_page *page, enum style style, const char *term, const char *text);
void text_page_draw(struct text_page *page, struct canvas *canvas, struct rect area);

#endif
