/* cmocka, with the headers that it needs before it. */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_contains(text, part)                                                                \
	do {                                                                                       \
		const char *whole_text = (text);                                                   \
		if (!whole_text || !strstr(whole_text, (part)))                                    \
			fail_msg("\"%s\" is not in \"%s\"", (part),                                \
				 whole_text ? whole_text : "(null)");                              \
	} while (0)

#endif
