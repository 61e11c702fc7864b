/* A snapshot as plain text, from the screen's own columns. No column is dropped. */
#ifndef TABLES_PLAIN_TEXT_H
#define TABLES_PLAIN_TEXT_H

#include <stdio.h>

#include "qos/snapshot.h"

void plain_text_print(const struct snapshot *snapshot, FILE *out);

#endif
