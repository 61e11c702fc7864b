/* The input is the value of an option, read as each kind of value in turn. */

#include "control/roles/match.h"
#include "fuzz.h"
#include "helpers/verbs/local_port.h"
#include "helpers/verbs/tcp_peer.h"
#include "latency/scrape/url.h"
#include "qos/memory.h"
#include "qos/slo.h"
#include "qos/text.h"
#include "qos/units.h"

static bool read_duration(const char *text, struct error *error)
{
	int64_t duration_ns;

	if (!units_parse_duration(text, &duration_ns, error))
		return false;
	assert(duration_ns >= 0 && duration_ns <= NS_PER_S * 3600 * 24 * 365);
	return true;
}

static bool read_slo(const char *text, struct error *error)
{
	struct slo slo;

	if (!slo_parse(text, &slo, error))
		return false;
	assert(slo.metric < METRIC_COUNT && slo.percent > 0 && slo.percent < 100 &&
	       slo.limit_ns > 0);
	fuzz_check_clean(slo_format(&slo).text);
	return true;
}

static bool read_match(const char *text, struct error *error)
{
	struct match *match = match_parse(text, -1, error);

	if (!match)
		return false;
	struct match *again = match_parse(match_text(match), -1, error);

	assert(again && text_equal(match_text(again), match_text(match)));
	match_release(again);
	match_release(match);
	return true;
}

static bool read_url(const char *text, struct error *error)
{
	struct url url;

	if (!url_parse(text, &url, error))
		return false;
	fuzz_check_clean(url.shown);
	/* What precedes an @ is a password. */
	assert(url.is_file || !strchr(url.shown, '@'));
	return true;
}

static bool read_peer(const char *text, struct error *error)
{
	struct tcp_peer peer = { .fd = -1 };

	if (!tcp_peer_parse_address(&peer, text, error))
		return false;
	assert(peer.address.host[0] && peer.address.port > 0);
	return true;
}

static bool read_adapter(const char *text, struct error *error)
{
	return local_port_parse_name(&(struct local_port){ 0 }, text, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static bool (*const readers[])(const char *, struct error *) = {
		read_duration, read_slo,     read_match,	   read_url,
		read_peer,     read_adapter, latency_check_metric,
	};
	char *text = fuzz_copy(bytes, size);

	for_each(reader, readers, ARRAY_SIZE(readers)) {
		struct error error = { 0 };

		assert((*reader)(text, &error) || (error.status == STATUS_USAGE && error.text[0]));
		fuzz_check_clean(error.text);
	}
	free(text);
	return 0;
}
