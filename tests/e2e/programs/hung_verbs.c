/* A library for LD_PRELOAD that stands in for a vendor's verbs plug-in that never returns. */
#include <infiniband/verbs.h>
#include <unistd.h>

struct ibv_device **ibv_get_device_list(int *num_devices)
{
	(void)num_devices;
	for (;;)
		pause();
}
