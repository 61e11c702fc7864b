// SPDX-License-Identifier: MIT
#include "number.h"

#include <err.h>
#include <stdlib.h>

unsigned parse_number(const char *text, unsigned long max)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || *end || value > max)
		errx(EXIT_USAGE, "'%s' is not a number from 0 to %lu", text, max);
	return value;
}
