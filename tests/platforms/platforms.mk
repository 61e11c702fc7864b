# The tests with real schedulers, init systems, launchers, container runtimes and servers.

.PHONY: test-platforms test-platforms-quick deps-platforms platform-deb platform-rpm

deps-platforms:
	@contrib/deps platforms

# These packages are made of this build's objects. test-packages builds them from the sources.
platform-deb platform-rpm: platform-%: all deps-platforms
	rm -f $(BUILD)/packages/*.$*
	$(MAKE) $* BUILD=$(BUILD)/packages OBJECTS=$(BUILD)

test-platforms test-platforms-quick: rig kernel-programs jobs platform-deb

test-platforms: platform-rpm
	$(PARALLEL_PYTEST) loadfile tests/platforms

test-platforms-quick:
	$(PARALLEL_PYTEST) loadgroup -m 'not long' tests/platforms
