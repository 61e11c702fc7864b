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
	SOAK_MODEL=$(MODEL) tests/soak/run $(BUILD) $(BUILD) $(SOAK_OPTIONS)

# Programs that lack one defence: a sed script for a copy of their sources, the verdict that the
# soak must reach, and the guest if the default one cannot show the flaw.

MUTANTS ?= lease destroy exitkill standing watch release segv tracer reclaim retry replace wake \
	identity traceexit sdma latesdma unacquired orphan folder panic regex context contextmqds \
	gfx11 rls
LINUX_7_GUEST := KFD_RIG_KERNEL=7
GFX11_GUEST := SOAK_MODEL=gfx1100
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
MUTANT_panic := 's/ && !(command == &resume_command && settings->all)//' 'jobs frozen'
MUTANT_regex := 's/if (!check_pattern(pattern, error))/if (false)/' 'rounds broken'
MUTANT_context := 's/ && process->context_count)/ \&\& false)/' 'holds lost' $(LINUX_7_GUEST)
MUTANT_contextmqds := 's/^\tlist_secondary_queues(.*/(void)list_secondary_queues;/' \
	'kernel warning' $(LINUX_7_GUEST)
MUTANT_gfx11 := 's/return version >= FIRST_COSTLY_VERSION/& \&\& false/' 'jobs disturbed' \
	$(GFX11_GUEST)
MUTANT_rls := 's/? RLS_NEVER : RLS_IN_TURN/? RLS_ANY_TIME : RLS_IN_TURN/' 'kernel crashes risked' \
	$(GFX11_GUEST)
HOLDER_SOURCES := $(wildcard backend/helpers/hold/*.c)
MUTABLE_SOURCES := $(HOLDER_SOURCES) tui/main.c backend/base/regex_compile.c \
	$(addprefix backend/node/kfd/,process_table.c rls_guard.c suspend_guard.c) \
	$(addprefix backend/control/roles/,remembered_rules.c shared_rules.c)

# Only the files that the script changes are compiled again, and it must change one.
$(BUILD)/mutants/%/gputop-qos: $(BUILD)/gputop-qos $(BUILD)/gputop-qos-hold tests/soak/soak.mk
	@rm -rf $(@D) && mkdir -p $(@D)/changed
	@set -e -- $(MUTANT_$*); \
	for source in $(MUTABLE_SOURCES); do \
		copy=$(@D)/changed/$$(echo $$source | tr / -); sed "$$1" $$source >$$copy; \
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
# $(4) chooses the guest. Each run has its own, since a mutant can crash the kernel.
find_catch = printf '%s: ' $(1); \
	env $(4) tests/soak/run $(BUILD) $(2) $(SOAK_OPTIONS) -x >$(BUILD)/mutants/$(1).log 2>&1; \
	grep -E -m 1 "^FAILED \($(3)" $(BUILD)/mutants/$(1).log \
	|| { echo "NOT CAUGHT; see $(BUILD)/mutants/$(1).log"; status=1; };

GUESTS_OF_MUTANTS = $(sort $(filter $(LINUX_7_GUEST) $(GFX11_GUEST),\
	$(foreach name,$(MUTANTS),$(MUTANT_$(name)))))

# The real programs must pass the same rounds first, or a fault of their own could pass for a catch.
# The run with -u has the real programs too, but no role protects the bystanders.
soak-mutants: ROUNDS = 400
soak-mutants: $(MUTANTS:%=$(BUILD)/mutants/%/gputop-qos) rig all jobs $(SOAK)
	for guest in '' $(GUESTS_OF_MUTANTS); do \
		env $$guest tests/soak/run $(BUILD) $(BUILD) $(SOAK_OPTIONS) -x || exit; \
	done
	@status=0; \
	$(foreach name,$(MUTANTS),set -- $(MUTANT_$(name)); \
		$(call find_catch,$(name),$(BUILD)/mutants/$(name),$$2,$$3)) \
	$(call find_catch,unprotected,$(BUILD) -u,wrong processes) exit $$status
