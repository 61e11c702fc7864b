/*
 * metrics-server PORT [COMMAND...] stands in for an inference server, in tests of finding the
 * process behind a URL. It serves one Prometheus page on every address, and runs COMMAND as its
 * child. Words that start with a dash in place of COMMAND are ignored, so it can pose as
 * docker-proxy.
 */
#include <err.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static const char response[] = "HTTP/1.0 200 OK\r\n\r\n"
			       "tgi_request_duration_sum 1\ntgi_request_duration_count 4\n";

int main(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	char request[4096];

	if (argc < 2)
		errx(2, "usage: metrics-server PORT [COMMAND...]");
	address.sin_port = htons((uint16_t)strtoul(argv[1], NULL, 10));
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) || listen(listener, 8))
		err(1, "cannot listen");
	if (argc > 2 && argv[2][0] != '-' && fork() == 0) {
		execvp(argv[2], argv + 2);
		err(1, "cannot run %s", argv[2]);
	}
	signal(SIGPIPE, SIG_IGN);
	fputs("listening\n", stderr);
	for (;;) {
		int client = accept(listener, NULL, NULL);

		if (read(client, request, sizeof(request)) > 0)
			dprintf(client, "%s", response);
		close(client);
	}
}
