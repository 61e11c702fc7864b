/*
 * Fuzzes the check of regexes. The input is a pattern. If one that is accepted makes glibc crash,
 * or exceed libFuzzer's limits on time and memory, the check has a gap.
 */
#include <locale.h>

#include "base/regex_compile.h"
#include "fuzz.h"
#include "qos/limits.h"
#include "qos/memory.h"

/* The subject is an irregular mix of the pattern's own characters, so that it matches in part. */
static void search_subject(const regex_t *regex, const char *pattern)
{
	char subject[LIMIT_REGEX_SUBJECT_BYTES + 1] = "";
	size_t length = strlen(pattern);
	uint32_t random = 1;
	regmatch_t groups[3];

	for (size_t i = 0; length && i < LIMIT_REGEX_SUBJECT_BYTES; i++) {
		random = random * 1664525 + 1013904223;
		subject[i] = pattern[(random >> 16) % length];
	}
	(void)regexec(regex, subject, ARRAY_SIZE(groups), groups, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *pattern = fuzz_copy(bytes, size);
	struct error error = { 0 };
	regex_t regex;

	setlocale(LC_CTYPE, size % 2 ? "C" : "C.UTF-8");
	if (regex_compile(&regex, pattern, 0, &error)) {
		search_subject(&regex, pattern);
		regfree(&regex);
	}
	fuzz_check_clean(error.text);
	free(pattern);
	return 0;
}
