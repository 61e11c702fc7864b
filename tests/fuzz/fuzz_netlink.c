/* Fuzzes the parser of the kernel's RDMA netlink replies. */
#include "fuzz.h"
#include "node/rdma/nldev.h"
#include "qos/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct nldev_reply reply = { .sequence = 1 };
	char *datagram = fuzz_copy(bytes, size);

	nldev_parse(&reply, datagram, size);
	for_each(device, reply.devices, reply.device_count)
		assert(memchr(device->name, '\0', sizeof(device->name)));
	for_each(qp, reply.qps, reply.qp_count)
		assert(qp->state < QP_STATES);
	nldev_clear(&reply);
	free(datagram);
	return 0;
}
