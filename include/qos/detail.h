/*
 * Data that is costly to read, and is therefore read more often, or only, while it is on screen.
 * The console names what it shows with monitor_set_detail(), and the sources see the same bits in
 * struct sample_request.
 */
#ifndef QOS_DETAIL_H
#define QOS_DETAIL_H

enum detail {
	DETAIL_MQDS = 1 << 0,  /* the queue descriptors in KFD's `mqds` file */
	DETAIL_HQDS = 1 << 1,  /* the hardware queue slots in KFD's `hqds` file */
	DETAIL_WORDS = 1 << 2, /* the raw words of the inspected process's queue descriptors */
	DETAIL_PORTS = 1 << 3, /* each RDMA port's GID, netdev and MTU */
	/*
	 * The inspected process is watched: its kernels and the heads of its queues are sampled and
	 * named. So is every process under --kernels, and those of monitor_watch_kernels().
	 */
	DETAIL_KERNELS = 1 << 4,
};

#endif
