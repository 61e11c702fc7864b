/*
 * Every unit test includes this first. It brings in cmocka, with the headers that cmocka needs
 * before it, and adds a few macros.
 */
#ifndef SUPPORT_UNIT_H
#define SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
/* Lists a test that runs between the file's own set_up() and tear_down(). */
#define WITH_FIXTURE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#define assert_contains(text, part)                                                                \
	do {                                                                                       \
		const char *whole_text = (text);                                                   \
		if (!whole_text || !strstr(whole_text, (part)))                                    \
			fail_msg("\"%s\" is not in \"%s\"", (part),                                \
				 whole_text ? whole_text : "(null)");                              \
	} while (0)

/* Does nothing. Pass it as a callback that the test has no use for. */
static inline void unit_ignore(void *context)
{
	(void)context;
}

#endif
