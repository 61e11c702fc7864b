#include "latency/discover/proc_net.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/lines.h"
#include "qos/memory.h"
#include "qos/text.h"

#define READ_BYTES 4096
#define WORD_DIGITS 8
#define STATE_LISTEN "0A"

enum tcp_column {
	TCP_LOCAL = 1,
	TCP_STATE = 3,
	TCP_INODE = 9,
	TCP_COLUMNS
};

struct proc_net_scan {
	struct endpoint wanted;
	struct listener_inodes listeners;
	struct in6_addr leaf; /* in fib_trie, the address that the following lines describe */
	bool is_done;
};

/*
 * Passes the lines of /proc/PID/net/@name to @handle until that sets is_done. Stopping early
 * matters, because a busy server's table of connections is long and costly for the kernel to
 * print.
 */
static void scan_table(int root_fd, pid_t pid, const char *name, line_handler *handle,
		       struct proc_net_scan *scan)
{
	struct lines lines = { .handle = handle, .context = scan, .limit = READ_BYTES };
	int fd = files_open(root_fd, "proc/%d/net/%s", pid, name);
	char bytes[READ_BYTES];
	ssize_t got;

	scan->is_done = false;
	while (fd >= 0 && !scan->is_done && (got = read(fd, bytes, sizeof(bytes))) > 0)
		lines_feed(&lines, bytes, (size_t)got);
	lines_discard(&lines);
	files_close(&fd);
}

/* Returns the number in a link such as "net:[4026531840]", or 0. */
static uint64_t read_inode_link(int folder_fd, const char *path, const char *prefix)
{
	char target[64] = "";
	const char *number = readlinkat(folder_fd, path, target, sizeof(target) - 1) > 0
				     ? text_after(target, prefix)
				     : NULL;

	return number ? strtoull(number, NULL, 10) : 0;
}

uint64_t proc_net_namespace(int root_fd, pid_t pid)
{
	char path[64];

	return read_inode_link(root_fd, text_format(path, sizeof(path), "proc/%d/ns/net", pid),
			       "net:[");
}

/* Parses up to four 32-bit words in hexadecimal, and returns how many there were. */
static size_t parse_hex_address(const char *text, struct in6_addr *address)
{
	size_t count = MIN(strspn(text, "0123456789abcdefABCDEF") / WORD_DIGITS, 4);

	for (size_t i = 0; i < count; i++) {
		char word[WORD_DIGITS + 1] = "";

		memcpy(word, text + i * WORD_DIGITS, WORD_DIGITS);
		address->s6_addr32[i] = (uint32_t)strtoul(word, NULL, 16);
	}
	return count;
}

static void parse_fib_trie_line(void *context, char *line, size_t length)
{
	struct proc_net_scan *scan = context;
	const char *text = length ? text_trim(line) : "", *leaf = text_after(text, "|-- ");

	if (leaf)
		endpoint_parse_address(leaf, &scan->leaf);
	scan->is_done |= text_after(text, "/32 host LOCAL") &&
			 IN6_ARE_ADDR_EQUAL(&scan->leaf, &scan->wanted.address);
}

static void parse_if_inet6_line(void *context, char *line, size_t length)
{
	struct proc_net_scan *scan = context;
	struct in6_addr address;

	if (!length || parse_hex_address(line, &address) != 4)
		return;
	for_each(word, address.s6_addr32, 4)
		*word = htonl(*word);
	scan->is_done |= IN6_ARE_ADDR_EQUAL(&address, &scan->wanted.address);
}

bool proc_net_has_address(int root_fd, pid_t pid, const struct in6_addr *address)
{
	struct proc_net_scan scan = { .wanted.address = *address };

	if (IN6_IS_ADDR_V4MAPPED(address))
		scan_table(root_fd, pid, "fib_trie", parse_fib_trie_line, &scan);
	else
		scan_table(root_fd, pid, "if_inet6", parse_if_inet6_line, &scan);
	return scan.is_done;
}

static void parse_tcp_line(void *context, char *line, size_t length)
{
	struct proc_net_scan *scan = context;
	char *columns[TCP_COLUMNS], *rest = NULL;
	struct in6_addr bound = { 0 };

	for (size_t i = 0; i < TCP_COLUMNS; i++) {
		columns[i] = length ? strtok_r(i ? NULL : line, " ", &rest) : NULL;
		if (!columns[i])
			return;
	}
	const char *port = strchr(columns[TCP_LOCAL], ':');

	if (!port)
		return;
	/* The kernel lists all listening sockets first. */
	scan->is_done |= strcmp(columns[TCP_STATE], STATE_LISTEN) != 0;
	if (parse_hex_address(columns[TCP_LOCAL], &bound) == 1)
		bound = endpoint_map_ipv4(bound.s6_addr32[0]);
	if (!scan->is_done && strtoul(port + 1, NULL, 16) == scan->wanted.port &&
	    endpoint_accepts(&bound, &scan->wanted.address))
		*ARRAY_PUSH(scan->listeners.inodes, scan->listeners.count) =
			strtoull(columns[TCP_INODE], NULL, 10);
}

struct listener_inodes proc_net_find_listeners(int root_fd, pid_t pid,
					       const struct endpoint *endpoint)
{
	struct proc_net_scan scan = { .wanted = *endpoint };

	if (IN6_IS_ADDR_V4MAPPED(&endpoint->address))
		scan_table(root_fd, pid, "tcp", parse_tcp_line, &scan);
	/* An IPv4 socket is preferred to an IPv6 one that would take the connection too. */
	if (!scan.listeners.count)
		scan_table(root_fd, pid, "tcp6", parse_tcp_line, &scan);
	return scan.listeners;
}

bool proc_net_owns_listener(int root_fd, pid_t pid, const struct listener_inodes *listeners)
{
	DIR *fds = listeners->count ? files_open_folder(root_fd, "proc/%d/fd", pid) : NULL;
	const struct dirent *entry;
	bool owns = false;
	uint32_t fd;

	if (!fds)
		return false;
	while (!owns && (entry = files_next_numbered(fds, &fd))) {
		uint64_t inode = read_inode_link(dirfd(fds), entry->d_name, "socket:[");

		for_each(listener, listeners->inodes, listeners->count)
			owns |= inode && *listener == inode;
	}
	closedir(fds);
	return owns;
}
