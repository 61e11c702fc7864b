/* Tests how the URL of --latency is completed, and that the form shown has no secrets. */
#include "support/unit.h"

#include "latency/scrape/url.h"
#include "qos/memory.h"

TEST(urls_are_completed_and_their_secrets_hidden)
{
	static const char *const cases[][3] = {
		{ "HTTP://h:1", "HTTP://h:1/metrics", "HTTP://h:1/metrics" },
		{ "https://a:b@[::1]?k=v&key", "https://a:b@[::1]/metrics?k=v&key",
		  "https://[::1]/metrics?k=***&***" },
		{ "file://localhost/a%20b", "/a b", "file://localhost/a%20b" },
	};
	struct error error;
	struct url url;

	for_each(one, cases, ARRAY_SIZE(cases)) {
		assert_true(url_looks_like_url((*one)[0]) && url_parse((*one)[0], &url, &error));
		assert_string_equal(url.target, (*one)[1]);
		assert_string_equal(url.shown, (*one)[2]);
	}
	assert_false(url_looks_like_url("logs/12:30") || url_parse("http:///x", &url, &error));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(urls_are_completed_and_their_secrets_hidden),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
