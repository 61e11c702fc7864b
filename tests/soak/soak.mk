# The soak: seeded rounds of random faults in the rig. docs/soak.md describes it.

.PHONY: soak soak-mutants

SEED ?= 1
FIRST ?= 0
ROUNDS ?= 1000
LANES ?= 4
TIMEOUT ?= 60
SOAK := $(PROGRAM_BUILD)/soak
SOAK_OPTIONS = -s $(SEED) -f $(FIRST) -n $(ROUNDS) -l $(LANES) -p $(TIMEOUT) $(if $(CONTROL),-c) \
	$(if $(REPEAT),-r)

$(SOAK): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/soak/*.c)) $(LIB)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^

soak: rig all jobs $(SOAK)
	tests/soak/run $(BUILD) $(BUILD)/gputop-qos-hold $(SOAK_OPTIONS)

# Holders that lack one defence: a sed script for a copy of the holder's sources, and the verdict
# that the soak must reach.

MUTANTS ?= lease destroy exitkill standing watch release segv tracer reclaim retry replace wake \
	identity traceexit
IGNORE_TRACERS := s/\.tracer = (pid_t)parse_field.*/.tracer = 0,/
MUTANT_lease := 's/sigev_signo = SIGKILL/sigev_signo = SIGURG/' 'jobs frozen'
MUTANT_destroy := 's/return call->request == KFD_DESTROY_QUEUE ||/return/' 'jobs hung'
MUTANT_exitkill := 's/NULL, PTRACE_O_TRACEEXIT/& | PTRACE_O_EXITKILL/' 'jobs killed'
MUTANT_standing := 's/(holder) && !tracer_is_tracing()/(holder)/; s/if (tracer_is_tracing())/if (0)/; \
	$(IGNORE_TRACERS)' 'jobs (disturbed|hung|frozen)'
MUTANT_watch := 's/sent = signal_watch_read(.*/sent = 0;/' 'jobs hung'
MUTANT_release := 's/ENDING_SIGNALS | signals->extra/ENDING_SIGNALS/' 'jobs hung'
MUTANT_segv := 's/ENDING_SIGNALS | signals->extra/& | SIGNAL_BIT(SIGSEGV)/' 'holds lost'
MUTANT_tracer := '$(IGNORE_TRACERS)' 'jobs frozen'
MUTANT_reclaim := 's/kfd_debug_reclaim(&[^)]*)/0/' 'jobs (frozen|hung)'
MUTANT_retry := 's/attempt < MAX_REPAIR_ATTEMPTS/attempt < 1/' 'jobs (frozen|hung)'
MUTANT_replace := 's/supervisor_start_second_if_needed(process);/(void)0;/' 'jobs frozen'
MUTANT_wake := 's/if (!signals->must_wake_main_thread)/if (true)/' 'jobs hung'
MUTANT_identity := 's/return faccessat(job->proc_fd, .*/return job->id.pid;/' 'wrong processes'
MUTANT_traceexit := 's/NULL, PTRACE_O_TRACEEXIT/NULL, 0/' 'kernel warning'
HOLDER_SOURCES := $(wildcard backend/helpers/hold/*.c)

# Only the files that the script changes are compiled again, and it must change one.
$(BUILD)/mutants/%: $(BUILD)/gputop-qos-hold tests/soak/soak.mk
	@rm -rf $@.sources && mkdir -p $@.sources
	@set -e -- $(MUTANT_$*); inputs=; \
	for source in $(HOLDER_SOURCES); do \
		copy=$@.sources/$${source##*/}; sed "$$1" $$source >$$copy; \
		if cmp -s $$source $$copy; then rm $$copy; copy=$(BUILD)/obj/$${source%.c}.o; fi; \
		inputs="$$inputs $$copy"; \
	done; \
	[ "$$(ls $@.sources)" ] || { echo "MUTANT_$* no longer matches the holder" >&2; exit 1; }; \
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $$inputs $(LIB)

# Runs the soak with the holder $(2), and prints its first failure if that has the verdict $(3).
# Each run has a guest of its own, since a mutant can crash the kernel.
find_catch = printf '%s: ' $(1); \
	tests/soak/run $(BUILD) $(2) $(SOAK_OPTIONS) -x >$(BUILD)/mutants/$(1).log 2>&1; \
	grep -E -m 1 "^FAILED \($(3)" $(BUILD)/mutants/$(1).log \
	|| { echo "NOT CAUGHT; see $(BUILD)/mutants/$(1).log"; status=1; };

# The real holder must pass the same rounds first, or a fault of its own could pass for a catch.
# The run with -u has the real holder too, but no role protects the bystanders.
soak-mutants: ROUNDS = 400
soak-mutants: $(MUTANTS:%=$(BUILD)/mutants/%) rig all jobs $(SOAK)
	tests/soak/run $(BUILD) $(BUILD)/gputop-qos-hold $(SOAK_OPTIONS) -x
	@status=0; \
	$(foreach name,$(MUTANTS),set -- $(MUTANT_$(name)); \
		$(call find_catch,$(name),$(BUILD)/mutants/$(name),$$2)) \
	$(call find_catch,unprotected,$(BUILD)/gputop-qos-hold -u,wrong processes) exit $$status
