/*
 * Prints a snapshot as plain text, for `gputop-qos snapshot`. It uses the console's own columns,
 * but drops none of them, and makes each as wide as its contents.
 */
#ifndef TABLES_PLAIN_TEXT_H
#define TABLES_PLAIN_TEXT_H

#include <stdio.h>

#include "qos/snapshot.h"

void plain_text_print(const struct snapshot *snapshot, FILE *out);

#endif
