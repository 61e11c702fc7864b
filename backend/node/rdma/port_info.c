#include "node/rdma/port_info.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/files.h"
#include "qos/text.h"

/* A GID with a higher rank is likelier to reach another node. */
static int gid_rank(const struct in6_addr *gid)
{
	if (IN6_IS_ADDR_UNSPECIFIED(gid))
		return 0;
	if (IN6_IS_ADDR_V4MAPPED(gid))
		return 3;
	return IN6_IS_ADDR_LINKLOCAL(gid) ? 1 : 2;
}

bool port_info_offer_gid(struct port_info *info, const struct in6_addr *gid, uint32_t index)
{
	int gain = gid_rank(gid) - gid_rank(&info->gid);

	if (gain < 0 || (gain == 0 && index >= info->gid_index.value))
		return false;
	info->gid = *gid;
	info->gid_index = known_int(index);
	return true;
}

/* Reads a file of one line into @text, which is left empty on failure. */
static char *read_word(int folder_fd, char *text, size_t size, const char *path)
{
	char raw[64];

	if (files_read(folder_fd, raw, sizeof(raw), "%s", path) < 0)
		raw[0] = '\0';
	return text_format(text, size, "%s", text_trim(raw));
}

static void read_gids(struct port_info *info, int port_fd)
{
	DIR *folder = files_open_folder(port_fd, "gids");
	char path[64], text[64];
	struct in6_addr gid;
	uint32_t index;

	if (!folder)
		return;
	while (files_next_numbered(folder, &index)) {
		text_format(path, sizeof(path), "gid_attrs/types/%u", index);
		if (!text_equal(read_word(port_fd, text, sizeof(text), path), "RoCE v2"))
			continue;
		text_format(path, sizeof(path), "gids/%u", index);
		if (inet_pton(AF_INET6, read_word(port_fd, text, sizeof(text), path), &gid) != 1 ||
		    !port_info_offer_gid(info, &gid, index))
			continue;
		text_format(path, sizeof(path), "gid_attrs/ndevs/%u", index);
		read_word(port_fd, info->netdev, sizeof(info->netdev), path);
	}
	closedir(folder);
}

/* The file holds a line like "100 Gb/sec (4X EDR)". */
static struct opt_real read_rate(int port_fd)
{
	char text[64];
	char *unit = strstr(read_word(port_fd, text, sizeof(text), "rate"), " Gb/sec");
	double gbps;

	if (!unit)
		return (struct opt_real){ 0 };
	*unit = '\0';
	return text_to_real(text, &gbps) && gbps > 0 ? known_real(gbps) : (struct opt_real){ 0 };
}

void port_info_complete(struct port_info *info, int port_fd, bool wants_gid)
{
	if (!info->link_layer[0])
		read_word(port_fd, info->link_layer, sizeof(info->link_layer), "link_layer");
	if (!info->rate_gbps.known)
		info->rate_gbps = read_rate(port_fd);
	if (wants_gid && !info->gid_index.known && text_equal(info->link_layer, "Ethernet"))
		read_gids(info, port_fd);
}
