# The tests with real schedulers, init systems, launchers, container runtimes and servers.

.PHONY: test-platforms test-platforms-quick platform-programs

platform-programs: rig-$(or $(KFD_RIG_KERNEL),6) all kernel-programs jobs
	@contrib/deps platforms

deb rpm: | $(if $(filter test-platforms%,$(MAKECMDGOALS)),platform-programs)

test-platforms: platform-programs deb rpm
	$(PYTEST) tests/platforms

test-platforms-quick: platform-programs deb
	$(PYTEST) -m 'not long' tests/platforms
