# The test suites. docs/testing.md describes them.

.PHONY: test test-unit test-e2e test-kernel test-rig kernel-programs

# Under `make -j deps test`, the packages come first.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

test: test-unit test-e2e

# The linker flags that make each __wrap_NAME() in the source files $(1) replace NAME().
wrap_flags = $(shell grep -ohP '\b__wrap_\K\w+' $(1) | sort -u | sed 's/^/-Wl,--wrap=/')

# Unit tests

UNIT_BUILD := $(BUILD)/tests/unit
UNIT_SOURCES := $(sort $(shell find tests/unit -name '*.c'))
UNIT_PROGRAMS := $(patsubst tests/unit/%.c,$(UNIT_BUILD)/%,\
	$(filter-out tests/unit/support/%,$(UNIT_SOURCES)))
UNIT_SUPPORT := $(patsubst tests/unit/%.c,$(UNIT_BUILD)/%.o,\
	$(filter tests/unit/support/%,$(UNIT_SOURCES)))
UNIT_CHOSEN := $(if $(T),$(foreach program,$(UNIT_PROGRAMS),\
	$(if $(findstring $(T),$(program:$(UNIT_BUILD)/%=%)),$(program))),$(UNIT_PROGRAMS))

# A test that main() does not list is an unused function. It could never fail, so it is an error.
$(UNIT_BUILD)/%.o: tests/unit/%.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) -Itests/unit $(SAN_CFLAGS) $(WARNINGS) -Werror=unused-function \
		-MMD -MP -c -o $@ $<

$(UNIT_PROGRAMS): %: %.o $(UNIT_SUPPORT) $(SAN_LIB)
	$(CC) $(SAN_CFLAGS) $(LDFLAGS) $(call wrap_flags,$(<:$(UNIT_BUILD)/%.o=tests/unit/%.c)) -o $@ \
		$(filter %.o,$^) $(SAN_LIB) $(LIBS) -lcmocka

# The library has none of the helpers' code.
$(filter $(UNIT_BUILD)/helpers/%,$(UNIT_PROGRAMS)): \
	$(filter-out %/main.o,$(call helper_objects,$(BUILD)/sanitized,verbs))
$(UNIT_BUILD)/helpers/test_symbols: \
	$(filter-out %/main.o,$(call helper_objects,$(BUILD)/sanitized,symbols))
$(UNIT_BUILD)/node/test_kernel_names: | $(BUILD)/gputop-qos-symbols
holder_test_objects = $(1:%=$(BUILD)/sanitized/obj/backend/helpers/hold/%.o)
$(UNIT_BUILD)/helpers/test_blocked_threads: $(call holder_test_objects,blocked_threads watchdog)
$(UNIT_BUILD)/helpers/test_job_signals: $(call holder_test_objects,job_signals)
$(UNIT_BUILD)/helpers/test_queues: $(call holder_test_objects,queues)
$(UNIT_BUILD)/helpers/test_ca_file: $(BUILD)/sanitized/obj/backend/helpers/net/ca_file.o

test-unit: $(UNIT_CHOSEN)
	@$(if $(strip $^),,echo "no test in tests/unit matches '$(T)'" >&2; exit 1;) \
	failed=; \
	for program in $^; do \
		echo "$$program"; \
		UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 $$program || failed="$$failed $$program"; \
	done; \
	[ -z "$$failed" ] || { echo "FAILED:$$failed" >&2; exit 1; }

# Tests in Python

# The first python3 on PATH may be a private one without pytest.
PYTHON ?= $(or $(shell for python in /usr/bin/python3 python3; do \
	$$python -c 'import pytest' 2>/dev/null && echo $$python && break; done),\
	$(error no python3 has pytest; run 'make deps'))
PYTEST = GPUTOP_TEST_BUILD=$(BUILD) $(PYTHON) -m pytest $(if $(K),-k '$(K)') $(PYTEST_FLAGS)

# Tests mostly wait, so that many run at once. Each of them may have a guest of its own.
TEST_JOBS ?= 3
PARALLEL_PYTEST = $(PYTEST) -n $(TEST_JOBS) --dist

test-e2e: all sanitized
	$(PARALLEL_PYTEST) loadfile tests/e2e

# The suites that use several threads, under ThreadSanitizer.
.PHONY: test-threads thread-programs
THREAD_CFLAGS := -std=gnu11 -pthread -fPIE -O1 -g -fsanitize=thread
THREAD_SUITES := console gate governor latency latency_view recording reload scrape serve
$(eval $(call flavour,$(BUILD)/threads,THREAD_CFLAGS))

thread-programs: $(addprefix $(BUILD)/threads/,gputop-qos gputop-qos-net)

# Its runtime needs a fixed memory layout on kernels that randomise widely.
test-threads: thread-programs
	GPUTOP_TEST_BINARY=$(BUILD)/threads/gputop-qos setarch -R env $(PARALLEL_PYTEST) loadfile \
		$(THREAD_SUITES:%=tests/e2e/test_%.py)

# Programs for the guest: one from each C file and one from each folder. They may use $(LIB).

PROGRAM_BUILD := $(BUILD)/tests/programs
PROGRAM_SOURCES := $(wildcard tests/kernel/programs/*.c tests/kernel/programs/*/*.c)
PROGRAM_NAMES := $(sort $(foreach source,$(PROGRAM_SOURCES:tests/kernel/programs/%.c=%),\
	$(firstword $(subst /, ,$(source)))))
program_objects = $(patsubst tests/kernel/programs/%.c,$(PROGRAM_BUILD)/objects/%.o,\
	$(filter tests/kernel/programs/$(1).c tests/kernel/programs/$(1)/%,$(PROGRAM_SOURCES)))

$(PROGRAM_BUILD)/objects/%.o: tests/kernel/programs/%.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(WARNINGS) -MMD -MP -c -o $@ $<

$(foreach name,$(PROGRAM_NAMES),$(eval $(PROGRAM_BUILD)/$(name): $(call program_objects,$(name))))
$(addprefix $(PROGRAM_BUILD)/,$(PROGRAM_NAMES)): $(LIB)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIB) -Wl,--as-needed $(LIBS) -pthread

kernel-programs: $(addprefix $(PROGRAM_BUILD)/,$(PROGRAM_NAMES))

# The rig

.PHONY: deps-kernel deps-prometheus deps-py-spy deps-rocm deps-lint rig rig-6 rig-7

deps-kernel deps-prometheus deps-py-spy deps-rocm deps-lint: deps-%:
	@contrib/deps $*

# KERNEL=7 gives Linux 7 to every guest that does not ask for a kernel itself.
ifeq ($(origin KERNEL),command line)
export KFD_RIG_KERNEL := $(KERNEL)
endif

rig: rig-6 rig-7
rig-6 rig-7: rig-%: deps-kernel
	@tests/rig/build --kernel $* >/dev/null

# These tests start thousands of programs, which is faster without address randomisation.
# test-kernel-core, the soak and the benchmarks keep it.
test-kernel test-kernel-scale test-platforms test-platforms-quick: export KFD_RIG_ASLR ?= 0

# On two cores a third guest stalls the others, and tests of races then miss their moment.
test-kernel: TEST_JOBS = 2
test-kernel: rig all kernel-programs
	$(PARALLEL_PYTEST) loadgroup tests/kernel --ignore tests/kernel/test_scale.py

# This runs alone: beside other guests, a hundred emulated holders starve and their claims lapse.
.PHONY: test-kernel-scale
test-kernel-scale: rig all kernel-programs
	$(PYTEST) tests/kernel/test_scale.py

# The tests that matter most, on the kernel that test-kernel does not use by default.
.PHONY: test-kernel-core
test-kernel-core: rig all kernel-programs
	KFD_RIG_KERNEL=7 $(PYTEST) -m core tests/kernel

# Benchmarks measure the optimised build, on this machine and in the rig.
.PHONY: bench
bench: rig all kernel-programs
	@contrib/deps bench
	GPUTOP_TEST_BINARY=$(BUILD)/gputop-qos $(PYTEST) tests/bench

bench: $(BUILD)/tests/null-holder
$(BUILD)/tests/null-holder: $(patsubst %.c,$(BUILD)/obj/%.o,\
		tests/bench/programs/null-driver.c $(wildcard backend/helpers/hold/*.c)) $(LIB)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -Wl,--wrap=open,--wrap=ioctl -o $@ $^

.PHONY: test-packages
test-packages: rig
	@contrib/deps package
	$(PYTEST) tests/packages

test-rig: rig
	tests/rig/selftest

-include $(wildcard $(UNIT_SOURCES:tests/unit/%.c=$(UNIT_BUILD)/%.d) \
	$(PROGRAM_SOURCES:tests/kernel/programs/%.c=$(PROGRAM_BUILD)/objects/%.d))
