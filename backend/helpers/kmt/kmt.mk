# gputop-qos-kmt, the only program that links libhsakmt. It takes the first of $ROCM_PATH,
# /opt/rocm and what pkg-config knows. With none of them, or with HSAKMT=no, it does without.

ROCM_DEFAULT := /opt/rocm

kmt_header = $(firstword $(wildcard $(1)/include/hsakmt/hsakmt.h $(1)/include/hsakmt.h))
kmt_library = $(firstword $(wildcard $(foreach folder,$(1),\
	$(folder)/libhsakmt.so $(folder)/libhsakmt.a)))
kmt_pair = $(and $(1),$(2),$(1) $(2))
kmt_in_rocm = $(if $(1),$(call kmt_pair,$(call kmt_header,$(1)),\
	$(call kmt_library,$(1)/lib $(1)/lib64)))
kmt_variable = $(shell $(PKG_CONFIG) --variable=$(1) libhsakmt 2>/dev/null)
kmt_in_packages = $(call kmt_pair,$(call kmt_header,$(call kmt_variable,prefix)),\
	$(call kmt_library,$(call kmt_variable,libdir)))

# The header and the library. Like the packages' flags, they are looked for at first use.
KMT_FOUND = $(eval KMT_FOUND := $$(abspath $$(if $$(filter no,$$(HSAKMT)),,$$(or \
	$$(call kmt_in_rocm,$$(ROCM_PATH)),$$(call kmt_in_rocm,$$(ROCM_DEFAULT)),\
	$$(kmt_in_packages)))))$(KMT_FOUND)
KMT_HEADER = $(filter %.h,$(KMT_FOUND))
KMT_SHARED = $(filter %.so,$(KMT_FOUND))
KMT_STATIC = $(filter %.a,$(KMT_FOUND))

# Every release calls itself 1.0.6, so version 6 is known by a function that it added.
KMT_CPPFLAGS = $(if $(KMT_HEADER),$(addprefix -isystem ,\
	$(filter-out /usr/include/,$(dir $(KMT_HEADER)))) \
	$(shell grep -q hsaKmtDebugTrapIoctl $(KMT_HEADER) && echo -DKMT_HAS_VERSION_6))
KMT_RPATH = $(addprefix -Xlinker -rpath=,$(filter-out /usr/lib% /lib%,$(dir $(KMT_SHARED))))
KMT_LIBS = $(KMT_SHARED) $(KMT_RPATH) \
	$(if $(KMT_STATIC),$(KMT_STATIC) -ldrm_amdgpu -ldrm -l:libnuma.so.1 -ldl -lrt)
# The tests build this program against several libhsakmts, each in a build folder of its own. It
# names the few shared files that it needs, so that they do not build the whole library each time.
KMT_BASE := $(patsubst %,backend/base/%.c,\
	child child_message clock error files helper_path memory seqpacket text)
KMT_SOURCES = backend/helpers/kmt/main.c backend/helpers/kmt/index_probe.c $(KMT_BASE) \
	backend/helpers/kmt/$(if $(KMT_FOUND),library,absent).c
KMT_INPUTS := $(wildcard backend/helpers/kmt/* backend/base/*.h include/qos/*.h) $(KMT_BASE) \
	backend/tools/kmt/protocol.h backend/node/kfd/kfd_abi.h $(BUILD)/hsakmt.choice

# Rewritten only when the choice changes.
.PHONY: kmt-choice
$(BUILD)/hsakmt.choice: kmt-choice | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@choice='$(VERSION) $(KMT_FOUND) $(KMT_CPPFLAGS)'; \
	[ "$$(cat $@ 2>/dev/null)" = "$$choice" ] || echo "$$choice" >$@

$(BUILD)/gputop-qos-kmt: KMT_CFLAGS = $(ALL_CFLAGS)
$(BUILD)/sanitized/gputop-qos-kmt: KMT_CFLAGS = $(SAN_CFLAGS)
$(BUILD)/gputop-qos-kmt $(BUILD)/sanitized/gputop-qos-kmt: $(KMT_INPUTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(KMT_CPPFLAGS) $(KMT_CFLAGS) $(WARNINGS) $(LDFLAGS) -o $@ \
		$(KMT_SOURCES) $(KMT_LIBS)

$(BUILD)/lint/backend/helpers/kmt/library.tidy: TIDY_FLAGS += $(KMT_CPPFLAGS)
