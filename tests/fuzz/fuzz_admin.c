/* Fuzzes the parsers of the admin socket's requests and notices. */
#include "control/admin/admin_client.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = fuzz_copy(bytes, size);
	struct admin_request request;
	pid_t pid;
	bool is_notice = admin_notice_parse(text, &pid);

	assert(!is_notice || pid >= 0);
	if (admin_request_parse(text, &request)) {
		assert(!is_notice && request.pid >= 0 && request.verb <= ADMIN_OFF);
		fuzz_check_clean(request.who);
	}
	free(text);
	return 0;
}
