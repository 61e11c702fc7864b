/* What the holder learns about a process's queues from KFD's sysfs, which needs no tracing. */
#ifndef HELPERS_HOLD_KFD_SYSFS_H
#define HELPERS_HOLD_KFD_SYSFS_H

#include <dirent.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct queue_listing {
	uint32_t count;
	uint64_t digest; /* changes whenever a queue comes or goes, even if its id is reused */
};

bool kfd_sysfs_has_queues(int root_fd, pid_t pid);

/* Opens the folder of the process's queues, to be listed again and again. Returns NULL if none. */
DIR *kfd_sysfs_open_queues(int root_fd, pid_t pid);
struct queue_listing kfd_sysfs_list_queues(DIR *queues);

/*
 * Returns a number that changes when the process's folder gains a subfolder, as it does for a
 * secondary context. Returns 0 if @queues is no longer the process's, as after its exec.
 */
uint64_t kfd_sysfs_count_subfolders(int root_fd, pid_t pid, DIR *queues);

/*
 * Returns whether the process has a queue on a gfx11.0.0 to 11.0.3 GPU. While it is in debug mode,
 * the driver masks off half of such a GPU's compute units for it.
 */
bool kfd_sysfs_debug_mode_is_costly(int root_fd, DIR *queues);

#endif
