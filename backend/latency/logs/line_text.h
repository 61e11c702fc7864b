/* Finds the named values in a line of free text, such as "INFO done latency: 12 ms ttft=4ms". */
#ifndef LATENCY_LOGS_LINE_TEXT_H
#define LATENCY_LOGS_LINE_TEXT_H

#include "latency/logs/line_fields.h"

void line_text_search(struct line_fields *fields, const char *line);

/* Notes each word of @text, the value of a key such as "event", as saying what the line is about.
 */
void line_text_note_words(struct line_fields *fields, const char *text);

#endif
