/* The mode that fetches metrics pages. It follows no redirect and uses no proxy. */
#include <curl/curl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "helpers/net/modes.h"
#include "latency/scrape/fetch_protocol.h"
#include "latency/scrape/page_parser.h"
#include "qos/memory.h"
#include "qos/text.h"

#define HTTP_OK 200
#define LARGEST_CA_BYTES (16 * MIB)

struct fetch_client {
	int parent_fd;
	CURL *curl;
	char cause[CURL_ERROR_SIZE];
};

static bool send_frame(int fd, enum fetch_reply_kind kind, const void *bytes, size_t length)
{
	struct frame_header header = { kind, (uint32_t)length };
	struct iovec parts[] = { { &header, sizeof(header) }, { (void *)bytes, length } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };

	return sendmsg(fd, &message, 0) == (ssize_t)(sizeof(header) + length);
}

static long status_of(const struct fetch_client *client)
{
	long status = 0;

	curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
	return status;
}

static size_t pass_on(char *bytes, size_t size, size_t count, void *context)
{
	const struct fetch_client *client = context;

	count *= size;
	if (status_of(client) != HTTP_OK)
		return 0;
	for (size_t sent = 0; sent < count; sent += FETCH_CHUNK_BYTES)
		if (!send_frame(client->parent_fd, FETCH_REPLY_DATA, bytes + sent,
				MIN(count - sent, FETCH_CHUNK_BYTES)))
			return 0;
	return count;
}

/* The file may be for root alone, and old versions of libcurl take only a path. */
static bool trust_only(CURL *curl, int ca_fd)
{
	int copy = memfd_create("certificates", MFD_CLOEXEC);
	char bytes[FETCH_CHUNK_BYTES], path[32];
	ssize_t got;

	for (size_t total = 0;
	     total < LARGEST_CA_BYTES && (got = read(ca_fd, bytes, sizeof(bytes))) > 0;
	     total += (size_t)got)
		if (write(copy, bytes, (size_t)got) != got)
			return false;
	curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
	return curl_easy_setopt(curl, CURLOPT_CAINFO,
				text_format(path, sizeof(path), "/proc/self/fd/%d", copy)) ==
	       CURLE_OK;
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

static bool configure(struct fetch_client *client, int ca_fd)
{
	CURL *curl = client->curl;

	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)FETCH_TIMEOUT_S);
	curl_easy_setopt(curl, CURLOPT_MAXFILESIZE, (long)LIMIT_PAGE_BYTES);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "gputop-qos/" VERSION);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->cause);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, pass_on);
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

static bool explain(const struct fetch_client *client, CURLcode code, struct error *error)
{
	const char *cause = client->cause[0] ? client->cause : curl_easy_strerror(code);
	long status = status_of(client), number = 0;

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
	if (code == CURLE_FILESIZE_EXCEEDED)
		return page_parser_check_size(UINT64_MAX, error);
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

static void report_peer(const struct fetch_client *client)
{
	struct endpoint peer = { 0 };
	char *address = NULL;
	long port = 0;

	curl_easy_getinfo(client->curl, CURLINFO_PRIMARY_IP, &address);
	curl_easy_getinfo(client->curl, CURLINFO_PRIMARY_PORT, &port);
	peer.port = (uint32_t)port;
	if (address && port > 0 && endpoint_parse_address(address, &peer.address))
		send_frame(client->parent_fd, FETCH_REPLY_PEER, &peer, sizeof(peer));
}

static bool serve(struct fetch_client *client, const struct fetch_request *request)
{
	struct curl_slist *headers = memory_require(
		curl_slist_append(NULL, "Accept: text/plain;version=0.0.4,*/*;q=0.1"));
	char authorization[FETCH_TOKEN_BYTES + 32];
	struct error error;

	snprintf(authorization, sizeof(authorization), "Authorization: Bearer %s", request->token);
	if (request->token[0])
		headers = memory_require(curl_slist_append(headers, authorization));
	client->cause[0] = '\0';
	curl_easy_setopt(client->curl, CURLOPT_URL, request->url);
	curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
	bool is_whole = explain(client, curl_easy_perform(client->curl), &error);

	curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, NULL);
	curl_slist_free_all(headers);
	report_peer(client);
	return is_whole ? send_frame(client->parent_fd, FETCH_REPLY_DONE, "", 0)
			: send_frame(client->parent_fd, FETCH_REPLY_FAILED, error.text,
				     strlen(error.text));
}

int fetch_run(int parent_fd, int ca_fd)
{
	struct fetch_client client = { .parent_fd = parent_fd };
	struct fetch_request request;

	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		return STATUS_FAILED;
	client.curl = memory_require(curl_easy_init());
	bool is_well = configure(&client, ca_fd);

	while (is_well &&
	       recv(parent_fd, &request, sizeof(request), MSG_WAITALL) == sizeof(request))
		is_well = serve(&client, &request);
	curl_easy_cleanup(client.curl);
	return is_well ? STATUS_DONE : STATUS_FAILED;
}
