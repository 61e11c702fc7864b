/*
 * Makes a holder whose suspend call reports success and does nothing, so that test_selftest.py can
 * check that `selftest` notices. It is linked into the holder with --wrap=ioctl.
 */
#include "node/kfd/kfd_abi.h"

int __real_ioctl(int fd, unsigned long request, void *argument);
int __wrap_ioctl(int fd, unsigned long request, void *argument);

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	const struct kfd_debug_args *args = argument;

	if (request == KFD_DEBUG_TRAP && args->op == KFD_OP_SUSPEND)
		return (int)args->suspend.count;
	return __real_ioctl(fd, request, argument);
}
