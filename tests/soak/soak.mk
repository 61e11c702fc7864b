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
	tests/soak/run $(BUILD) $(BUILD) $(SOAK_OPTIONS)

# Programs that lack one defence: a sed script for a copy of their sources, and the verdict that the
# soak must reach.

MUTANTS ?= lease destroy exitkill standing watch release segv tracer reclaim retry replace wake \
	identity traceexit sdma latesdma unacquired orphan folder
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
MUTANT_replace := 's/supervisor_start_second_if_needed(.*);/(void)0;/' 'jobs frozen'
MUTANT_wake := 's/if (!signals->must_wake_main_thread)/if (true)/' 'jobs hung'
MUTANT_identity := 's/return faccessat(job->proc_fd, .*/return job->id.pid;/' 'wrong processes'
MUTANT_traceexit := 's/NULL, PTRACE_O_TRACEEXIT/NULL, 0/' 'kernel warning'
MUTANT_sdma := 's/ && self->bugs.overreads_sdma &&/ \&\& false \&\&/' 'kernel warning'
MUTANT_latesdma := 's/digest != queues->safe_digest/!queues->safe_digest/' 'kernel warning'
MUTANT_unacquired := 's/if (self->bugs.flushes_unacquired)/if (false)/' 'kernel warning'
MUTANT_orphan := 's/load_file(folder_fd, entry->d_name, .*/(void)load_file;/' 'wrong processes'
MUTANT_folder := 's/is_whole && !is_file_as_announced/false \&\& &/' 'wrong processes'
HOLDER_SOURCES := $(wildcard backend/helpers/hold/*.c)
MUTABLE_SOURCES := $(HOLDER_SOURCES) backend/node/kfd/suspend_guard.c \
	$(addprefix backend/control/roles/,remembered_rules.c shared_rules.c)

# Only the files that the script changes are compiled again, and it must change one.
$(BUILD)/mutants/%/gputop-qos: $(BUILD)/gputop-qos $(BUILD)/gputop-qos-hold tests/soak/soak.mk
	@rm -rf $(@D) && mkdir -p $(@D)/changed
	@set -e -- $(MUTANT_$*); \
	for source in $(MUTABLE_SOURCES); do \
		copy=$(@D)/changed/$${source##*/}; sed "$$1" $$source >$$copy; \
		if cmp -s $$source $$copy; then rm $$copy; continue; fi; \
		mkdir -p $(@D)/$${source%/*}; \
		$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $(@D)/$${source%.c}.o $$copy; \
	done; \
	[ "$$(ls $(@D)/changed)" ] || { echo "MUTANT_$* no longer matches a source" >&2; exit 1; }; \
	objects() { \
		for object; do \
			if [ -e $(@D)/$$object ]; then echo $(@D)/$$object; \
			else echo $(BUILD)/obj/$$object; fi; \
		done; \
	}; \
	$(AR) qcs $(@D)/library.a $$(objects $(LIB_SOURCES:.c=.o)); \
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@-hold $$(objects $(HOLDER_SOURCES:.c=.o)) $(@D)/library.a; \
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $$(objects tui/main.o) $(@D)/library.a $(LIBS); \
	rm $(@D)/library.a

# Runs the soak on the programs in $(2), and prints its first failure if that has the verdict $(3).
# Each run has a guest of its own, since a mutant can crash the kernel.
find_catch = printf '%s: ' $(1); \
	tests/soak/run $(BUILD) $(2) $(SOAK_OPTIONS) -x >$(BUILD)/mutants/$(1).log 2>&1; \
	grep -E -m 1 "^FAILED \($(3)" $(BUILD)/mutants/$(1).log \
	|| { echo "NOT CAUGHT; see $(BUILD)/mutants/$(1).log"; status=1; };

# The real programs must pass the same rounds first, or a fault of their own could pass for a catch.
# The run with -u has the real programs too, but no role protects the bystanders.
soak-mutants: ROUNDS = 400
soak-mutants: $(MUTANTS:%=$(BUILD)/mutants/%/gputop-qos) rig all jobs $(SOAK)
	tests/soak/run $(BUILD) $(BUILD) $(SOAK_OPTIONS) -x
	@status=0; \
	$(foreach name,$(MUTANTS),set -- $(MUTANT_$(name)); \
		$(call find_catch,$(name),$(BUILD)/mutants/$(name),$$2)) \
	$(call find_catch,unprotected,$(BUILD) -u,wrong processes) exit $$status
