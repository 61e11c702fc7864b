#include "latency/scrape/url.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "qos/text.h"

#define SEPARATOR "://"
#define DEFAULT_PATH "/metrics"

/* Returns whether @text is like "localhost:8000/metrics", and no file has that name. */
static bool lacks_scheme(const char *text)
{
	const char *end = text + strcspn(text, "/"), *port = end;

	while (port > text && isdigit((unsigned char)port[-1]))
		port--;
	return port < end && port > text && port[-1] == ':' && access(text, F_OK) != 0;
}

bool url_looks_like_url(const char *text)
{
	return strstr(text, SEPARATOR) || lacks_scheme(text);
}

static bool refuse_url(struct error *error, const char *reason)
{
	return error_set(error, STATUS_USAGE, "%s", reason);
}

static const char *after_scheme(const char *text, const char *scheme)
{
	return strncasecmp(text, scheme, strlen(scheme)) == 0 ? text + strlen(scheme) : NULL;
}

static void percent_decode(const char *text, char *out)
{
	for (; *text; text++) {
		bool is_escape = *text == '%' && isxdigit((unsigned char)text[1]) &&
				 isxdigit((unsigned char)text[2]);

		*out++ = (char)(is_escape ? strtol((char[]){ text[1], text[2], '\0' }, NULL, 16)
					  : *text);
		text += is_escape ? 2 : 0;
	}
	*out = '\0';
}

static bool parse_file(const char *text, const char *path, struct url *url, struct error *error)
{
	if (text_after(path, "localhost/"))
		path += strlen("localhost");
	if (!*path)
		return refuse_url(error, "the URL has no path; write file:///PATH");
	url->is_file = true;
	percent_decode(path, url->target);
	text_format(url->shown, sizeof(url->shown), "%s", text);
	return true;
}

/*
 * A query can hold a key, so its values are hidden. That of `model` is shown, because llama.cpp's
 * pages differ in nothing else.
 */
static void append_masked_query(const char *query, struct url *url)
{
	while (*query == '?' || *query == '&') {
		int length = (int)strcspn(query + 1, "&#") + 1;
		int name_length = (int)strcspn(query + 1, "=&#") + 1;

		if (text_after(query + 1, "model="))
			text_append(url->shown, sizeof(url->shown), "%.*s", length, query);
		else
			text_append(url->shown, sizeof(url->shown), "%.*s***",
				    name_length < length ? name_length + 1 : 1, query);
		query += length;
	}
}

static bool parse_http(const char *text, const char *authority, struct url *url,
		       struct error *error)
{
	const char *path = authority + strcspn(authority, "/?#"), *at = strrchr(authority, '@');
	const char *query = path + strcspn(path, "?#"), *host = at ? at + 1 : authority;

	if (host > path)
		return refuse_url(error,
				  "the URL has an @ after its host; in a password or a path, "
				  "write @ / ? # as %40 %2F %3F %23");
	if (host == path || *host == ':')
		return refuse_url(error, "the URL has no host; write http://HOST:PORT/metrics");
	for (const char *character = text; *character; character++)
		if ((unsigned char)*character <= ' ')
			return refuse_url(error,
					  "the URL has a blank in it; remove it, or write %20");
	const char *added = path == query ? DEFAULT_PATH : "";

	snprintf(url->target, sizeof(url->target), "%.*s%s%s", (int)(query - text), text, added,
		 query);
	text_format(url->shown, sizeof(url->shown), "%.*s%.*s%s", (int)(authority - text), text,
		    (int)(query - host), host, added);
	append_masked_query(query, url);
	return true;
}

bool url_parse(const char *text, struct url *url, struct error *error)
{
	const char *path = after_scheme(text, "file" SEPARATOR);

	url->is_file = false;
	if (strlen(text) + sizeof(DEFAULT_PATH) > FETCH_URL_BYTES)
		return refuse_url(error, "the URL is longer than the limit of 2 KiB");
	if (path)
		return parse_file(text, path, url, error);
	if (after_scheme(text, "http" SEPARATOR) || after_scheme(text, "https" SEPARATOR))
		return parse_http(text, strstr(text, SEPARATOR) + strlen(SEPARATOR), url, error);
	return refuse_url(error, "a URL must start with http://, https:// or file://");
}
