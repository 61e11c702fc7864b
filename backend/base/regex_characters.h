/*
 * Reads an item of a regex that matches one character: a literal, a dot, an escape such as \w, or
 * a bracket expression. It must end each item where glibc does, or the rest would be misread.
 */
#ifndef BASE_REGEX_CHARACTERS_H
#define BASE_REGEX_CHARACTERS_H

#include "base/regex_states.h"
#include "qos/error.h"

/*
 * Moves *@at past the item, and sets the @symbols that it can match. It refuses back-references
 * and \d, and leaves other mistakes for regcomp() to report.
 */
bool regex_characters_read(const char **at, bool symbols[REGEX_SYMBOLS], struct error *error);

#endif
