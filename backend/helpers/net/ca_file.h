/* Makes the certificates of --latency-ca-file readable for libcurl, in the `fetch` mode. */
#ifndef HELPERS_NET_CA_FILE_H
#define HELPERS_NET_CA_FILE_H

#include "qos/error.h"

/*
 * Copies @ca_fd to a file in memory, and returns that file's descriptor, or -1. A copy is needed
 * because old versions of libcurl accept only a path, and the user nobody may be unable to open the
 * original by any path.
 */
int ca_file_copy(int ca_fd, struct error *error);

#endif
