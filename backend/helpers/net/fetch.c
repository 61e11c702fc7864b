/*
 * The helper's `fetch` mode: it gets metrics pages with libcurl for a fetcher in the parent
 * (latency/scrape/fetcher.c), and passes their bytes on unparsed. It follows no redirect and uses
 * no proxy, so a token goes only to the server that the operator named.
 */
#include <curl/curl.h>
#include <stdio.h>
#include <string.h>

#include "base/child_message.h"
#include "helpers/net/ca_file.h"
#include "helpers/net/modes.h"
#include "latency/scrape/fetch_protocol.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define HTTP_OK 200

struct fetch_client {
	int parent_fd;
	CURL *curl;
	char cause[CURL_ERROR_SIZE]; /* libcurl's own words for the last failure */
};

/* @length is FETCH_CHUNK_BYTES at most. */
static bool send_reply(int fd, enum fetch_reply_kind kind, const void *bytes, size_t length)
{
	struct fetch_reply reply;

	reply.kind = kind;
	memcpy(reply.bytes, bytes, length);
	return child_message_send(fd, &reply, FETCH_REPLY_HEADER_BYTES + length);
}

static bool send_failure(int fd, const struct error *error)
{
	return send_reply(fd, FETCH_REPLY_FAILED, error->text, strlen(error->text));
}

static long get_http_status(const struct fetch_client *client)
{
	long status = 0;

	curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
	return status;
}

/* libcurl calls this with each piece of the body. Returning 0 ends the transfer. */
static size_t forward_body(char *bytes, size_t size, size_t count, void *context)
{
	const struct fetch_client *client = context;

	count *= size;
	if (get_http_status(client) != HTTP_OK)
		return 0;
	for (size_t sent = 0; sent < count; sent += FETCH_CHUNK_BYTES)
		if (!send_reply(client->parent_fd, FETCH_REPLY_DATA, bytes + sent,
				MIN(count - sent, FETCH_CHUNK_BYTES)))
			return 0;
	return count;
}

/* Replaces the system's certificate authorities with those in the file @fd. */
static bool trust_only(CURL *curl, int fd)
{
	char path[32];

	text_format(path, sizeof(path), "/proc/self/fd/%d", fd);
	curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
	return curl_easy_setopt(curl, CURLOPT_CAINFO, path) == CURLE_OK;
}

static bool allow_only_http(CURL *curl)
{
#if LIBCURL_VERSION_NUM >= 0x075500
	return curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") == CURLE_OK;
#else
	return curl_easy_setopt(curl, CURLOPT_PROTOCOLS,
				(long)(CURLPROTO_HTTP | CURLPROTO_HTTPS)) == CURLE_OK;
#endif
}

static bool configure_curl(struct fetch_client *client, int ca_fd)
{
	CURL *curl = client->curl;

	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)FETCH_TIMEOUT_S);
	curl_easy_setopt(curl, CURLOPT_MAXFILESIZE, (long)LIMIT_PAGE_BYTES);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "gputop-qos/" VERSION);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->cause);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, forward_body);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, client);
	return allow_only_http(curl) && (ca_fd < 0 || trust_only(curl, ca_fd));
}

static const char *fix_for_status(long status)
{
	if (status == 401 || status == 403)
		return "give a valid token with --latency-token-file";
	if (status / 100 == 3)
		return "redirects are not followed, so give the final URL";
	if (status == 404 || status == 501)
		return "check the path; SGLang needs --enable-metrics, and llama.cpp --metrics";
	return "see the server's log";
}

/* Returns whether the whole page came. If not, it sets @error to the cause and a fix. */
static bool check_transfer(const struct fetch_client *client, CURLcode code, struct error *error)
{
	const char *cause = client->cause[0] ? client->cause : curl_easy_strerror(code);
	long status = get_http_status(client), number = 0;

	if (status && status != HTTP_OK)
		return error_set(error, STATUS_FAILED, "HTTP status %ld; %s", status,
				 fix_for_status(status));
	curl_easy_getinfo(client->curl, CURLINFO_OS_ERRNO, &number);
	if (code == CURLE_COULDNT_CONNECT && number)
		return error_set(error, STATUS_FAILED,
				 "cannot connect: %s; check that the server runs, and its port",
				 strerror((int)number));
	if (code == CURLE_OPERATION_TIMEDOUT)
		return error_set(
			error, STATUS_FAILED,
			"timed out after %d s; the server is overloaded, hung or unreachable",
			FETCH_TIMEOUT_S);

	if (code == CURLE_SSL_CACERT_BADFILE)
		return error_set(error, STATUS_FAILED,
				 "no certificate to trust; give --latency-ca-file a PEM file");
	if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT)
		return error_set(error, STATUS_FAILED,
				 "%s; check the host name, or give its CA with --latency-ca-file",
				 cause);
	return code == CURLE_OK ||
	       error_set(error, STATUS_FAILED, "%s; check the URL and the server", cause);
}

static void send_peer(const struct fetch_client *client)
{
	struct endpoint peer = { 0 };
	char *address = NULL;
	long port = 0;

	curl_easy_getinfo(client->curl, CURLINFO_PRIMARY_IP, &address);
	curl_easy_getinfo(client->curl, CURLINFO_PRIMARY_PORT, &port);
	peer.port = (uint32_t)port;
	if (address && port > 0 && endpoint_parse_address(address, &peer.address))
		send_reply(client->parent_fd, FETCH_REPLY_PEER, &peer, sizeof(peer));
}

static bool send_outcome(const struct fetch_client *client, CURLcode code)
{
	struct error error;

	if (check_transfer(client, code, &error))
		return send_reply(client->parent_fd, FETCH_REPLY_DONE, "", 0);
	if (code == CURLE_FILESIZE_EXCEEDED && get_http_status(client) <= HTTP_OK)
		return send_reply(client->parent_fd, FETCH_REPLY_TOO_LARGE, "", 0);
	return send_failure(client->parent_fd, &error);
}

/* Answers one request. Returns false if the parent can no longer be reached. */
static bool fetch_page(struct fetch_client *client, const struct fetch_request *request)
{
	struct curl_slist *headers = memory_require(
		curl_slist_append(NULL, "Accept: text/plain;version=0.0.4,*/*;q=0.1"));
	char authorization[FETCH_TOKEN_BYTES + 32];

	snprintf(authorization, sizeof(authorization), "Authorization: Bearer %s", request->token);
	if (request->token[0])
		headers = memory_require(curl_slist_append(headers, authorization));
	client->cause[0] = '\0';
	curl_easy_setopt(client->curl, CURLOPT_URL, request->url);
	curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
	CURLcode code = curl_easy_perform(client->curl);

	curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, NULL);
	curl_slist_free_all(headers);
	send_peer(client);
	return send_outcome(client, code);
}

static bool receive_request(int parent_fd, struct fetch_request *request)
{
	return child_message_receive(parent_fd, request, sizeof(*request), TIME_NEVER, -1) ==
	       sizeof(*request);
}

int fetch_run(int parent_fd, int ca_fd)
{
	struct fetch_client client = { .parent_fd = parent_fd };
	struct fetch_request request;
	struct error error;
	int ca_copy_fd = ca_fd < 0 ? -1 : ca_file_copy(ca_fd, &error);

	/* The failure answers the first request. The parent starts a new helper for the next. */
	if (ca_fd >= 0 && ca_copy_fd < 0) {
		if (receive_request(parent_fd, &request))
			send_failure(parent_fd, &error);
		return STATUS_FAILED;
	}
	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		return STATUS_FAILED;
	client.curl = memory_require(curl_easy_init());
	bool is_ok = configure_curl(&client, ca_copy_fd);

	while (is_ok && receive_request(parent_fd, &request))
		is_ok = fetch_page(&client, &request);
	curl_easy_cleanup(client.curl);
	return is_ok ? STATUS_DONE : STATUS_FAILED;
}
