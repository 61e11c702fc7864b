# The soak: seeded rounds of random faults in the rig. docs/holder.md describes it.

.PHONY: soak soak-mutants

SEED ?= 1
FIRST ?= 0
ROUNDS ?= 1000
LANES ?= 4
TIMEOUT ?= 60
SOAK := $(PROGRAM_BUILD)/soak
SOAK_OPTIONS = -s $(SEED) -f $(FIRST) -n $(ROUNDS) -l $(LANES) -p $(TIMEOUT)

$(SOAK): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/soak/*.c)) $(LIB)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^

soak: rig all $(SOAK)
	tests/soak/run $(BUILD) $(BUILD)/gputop-qos-hold $(SOAK_OPTIONS)

# Holders that lack one defence: the file, the edit to a copy of it, and what the soak must count.

MUTANTS ?= lease destroy nowait exitkill
MUTANT_lease := watchdog.c 's/sigev_signo = SIGKILL/sigev_signo = SIGURG/' 'jobs frozen'
MUTANT_destroy := target.c 's/request != KFD_DESTROY_QUEUE/request/' 'jobs hung'
MUTANT_nowait := tracer.c 's/ | WNOWAIT//' 'signals lost'
MUTANT_exitkill := tracer.c 's/SEIZE, process.pid, NULL, NULL/SEIZE, process.pid, NULL, PTRACE_O_EXITKILL/' \
	'jobs killed'

$(BUILD)/mutants/%: $(BUILD)/gputop-qos-hold tests/soak/soak.mk
	@mkdir -p $(@D)
	set -- $(MUTANT_$*); sed "$$2" backend/helpers/hold/$$1 >$@.c; ! cmp -s backend/helpers/hold/$$1 $@.c
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $@.c $(patsubst %.c,$(BUILD)/obj/%.o,\
		$(filter-out %/$(firstword $(MUTANT_$*)),$(wildcard backend/helpers/hold/*.c))) $(LIB)

soak-mutants: $(MUTANTS:%=$(BUILD)/mutants/%) rig all $(SOAK)
	tests/soak/run $(BUILD) '$(MUTANTS:%=$(BUILD)/mutants/%)' $(SOAK_OPTIONS) -x \
		>$(BUILD)/mutants/log || true
	@$(foreach name,$(MUTANTS),set -- $(MUTANT_$(name)); printf '%s: ' $(name); \
		sed -n '/^holder $(name)$$/,/^holder /p' $(BUILD)/mutants/log | grep -m 1 "^FAILED ($$3)" \
		|| { echo "NOT CAUGHT; see $(BUILD)/mutants/log"; exit 1; };)
