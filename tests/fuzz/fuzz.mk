# libFuzzer under ASan and UBSan. T=substring picks targets.

.PHONY: fuzz fuzz-short fuzz-programs deps-fuzz

FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SECONDS ?= 180
FUZZ_CFLAGS := -std=gnu11 -pthread -fPIE -O1 -g -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*$(T)*.c))

$(FUZZ_BUILD)/%: override CC := clang
$(FUZZ_BUILD)/obj/tests/%: ALL_CPPFLAGS += -Itests/unit
$(eval $(call flavour,$(FUZZ_BUILD),FUZZ_CFLAGS))
FUZZ_HELPERS := $(addprefix $(FUZZ_BUILD)/obj/tests/,fuzz/fuzz.o unit/support/scratch_tree.o)
.SECONDARY: $(FUZZ_HELPERS) $(patsubst %.c,$(FUZZ_BUILD)/obj/%.o,$(wildcard tests/fuzz/*.c))

$(FUZZ_BUILD)/fuzz_probe_handshake: $(FUZZ_BUILD)/obj/backend/helpers/verbs/handshake.o
$(addprefix $(FUZZ_BUILD)/fuzz_,elf_image kernel_labels link_map): \
	$(filter-out %/main.o,$(call helper_objects,$(FUZZ_BUILD),symbols)) \
	$(FUZZ_BUILD)/obj/tests/unit/support/fake_job.o
$(FUZZ_BUILD)/fuzz_values: $(patsubst %,$(FUZZ_BUILD)/obj/backend/helpers/verbs/%.o,\
	handshake local_port port_query tcp_peer)
$(FUZZ_BUILD)/fuzz_%: $(FUZZ_BUILD)/obj/tests/fuzz/fuzz_%.o $(FUZZ_HELPERS) \
		$(FUZZ_BUILD)/libgputop-qos.a
	$(CC) $(FUZZ_CFLAGS) -fsanitize=fuzzer -o $@ \
		$(call wrap_flags,tests/fuzz/fuzz.c tests/fuzz/fuzz_$*.c) $(filter %.o,$^) $(filter %.a,$^) $(LIBS)

# $(1): the folder for the corpus; $(2): when to stop.
run_fuzzer = @mkdir -p $(1); \
	if $< $(2) -timeout=20 -max_len=16384 -artifact_prefix=$<- $(1) $(wildcard tests/fuzz/seeds/$*) \
		>$<.log 2>&1; then echo "fuzz $*: $$(tail -n 1 $<.log)"; \
	else tail -n 60 $<.log; exit 1; fi

fuzz-long-%: $(FUZZ_BUILD)/fuzz_%
	$(call run_fuzzer,$(FUZZ_BUILD)/corpus/$*,-max_total_time=$(FUZZ_SECONDS))

fuzz-short-%: $(FUZZ_BUILD)/fuzz_%
	@rm -rf $(FUZZ_BUILD)/short/$*
	$(call run_fuzzer,$(FUZZ_BUILD)/short/$*,-seed=1 -runs=3000)

.PRECIOUS: $(FUZZ_BUILD)/fuzz_%
fuzz-programs: $(FUZZ_NAMES:%=$(FUZZ_BUILD)/fuzz_%)
fuzz: $(FUZZ_NAMES:%=fuzz-long-%)
fuzz-short: $(FUZZ_NAMES:%=fuzz-short-%)

deps-fuzz:
	@contrib/deps fuzz
