# The tests with real schedulers, init systems, launchers, container runtimes and servers.

.PHONY: test-platforms test-platforms-quick platform-programs

platform-programs: rig-$(or $(KFD_RIG_KERNEL),6) all kernel-programs jobs
	@contrib/deps platforms

test-platforms: platform-programs
	$(PYTEST) tests/platforms

test-platforms-quick: platform-programs
	$(PYTEST) -m 'not long' tests/platforms
