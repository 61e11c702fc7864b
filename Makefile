VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
LIBEXECDIR ?= $(PREFIX)/libexec/gputop-qos

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# Only `make lint` makes them errors: a newer compiler's opinions must not stop a user's build.
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla $(WERROR)
PACKAGES := ncursesw libdrm_amdgpu libibverbs libmnl json-c
NET_PACKAGES := libcurl libmicrohttpd

# Asked for at first use and then kept: `make deps demo` installs the packages on the way.
PACKAGE_CPPFLAGS = $(eval PACKAGE_CPPFLAGS := \
	$$(patsubst -I%,-isystem %,$$(shell $(PKG_CONFIG) --cflags $(PACKAGES))))$(PACKAGE_CPPFLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm -pthread
NET_LIBS = $(shell $(PKG_CONFIG) --libs $(NET_PACKAGES)) -pthread

ALL_CPPFLAGS = -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DLIBEXECDIR='"$(LIBEXECDIR)"' \
	-Iinclude -Ibackend -Itui $(PACKAGE_CPPFLAGS) $(CPPFLAGS)
# A distribution's own level of fortification is left as it is.
HARDENING := -fPIE -fstack-protector-strong -fstack-clash-protection \
	$(if $(findstring FORTIFY,$(CPPFLAGS) $(CFLAGS)),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
override LDFLAGS += -pie -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed
ALL_CFLAGS = -std=gnu11 -pthread $(HARDENING) $(CFLAGS)
SAN_CFLAGS := -std=gnu11 -pthread -fPIE -O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# Each folder of backend/helpers/ is one program. All other code but main.c forms the library.
HELPERS := $(patsubst backend/helpers/%/main.c,%,$(wildcard backend/helpers/*/main.c))
SOURCES := $(sort $(shell find backend tui -name '*.c'))
LIB_SOURCES := $(filter-out tui/main.c backend/helpers/%,$(SOURCES))
# The objects of helper $(2) in the build folder $(1).
helper_objects = $(patsubst %.c,$(1)/obj/%.o,$(filter backend/helpers/$(2)/%,$(SOURCES)))
PROGRAMS := gputop-qos $(HELPERS:%=gputop-qos-%)
LIB := $(BUILD)/libgputop-qos.a
SAN_LIB := $(BUILD)/sanitized/libgputop-qos.a

.DELETE_ON_ERROR:
.PHONY: all sanitized demo deps clean FORCE
all: $(PROGRAMS:%=$(BUILD)/%)
sanitized: $(PROGRAMS:%=$(BUILD)/sanitized/%)

demo: all
	$(BUILD)/gputop-qos --demo

clean:
	rm -rf $(BUILD)

# Changes only with its content, so that `make install PREFIX=...` rebuilds just what it must.
$(BUILD)/libexecdir: FORCE
	@mkdir -p $(@D)
	@echo '$(LIBEXECDIR)' | cmp -s - $@ || echo '$(LIBEXECDIR)' >$@

# Rules for one flavour of the build. $(1): its folder; $(2): the variable that holds its flags.
define flavour
$(1)/obj/%.o: %.c | $$(filter deps,$$(MAKECMDGOALS))
	@mkdir -p $$(@D)
	$$(CC) $$(ALL_CPPFLAGS) $$($(2)) $$(WARNINGS) -MMD -MP -c -o $$@ $$<

$(1)/obj/backend/base/helper_path.o $(1)/obj/backend/hold/protocol/error_text.o: $$(BUILD)/libexecdir

$(1)/libgputop-qos.a: $$(LIB_SOURCES:%.c=$(1)/obj/%.o)
	@rm -f $$@
	@$$(AR) qcs $$@ $$^

$(1)/gputop-qos: $(1)/obj/tui/main.o $(1)/libgputop-qos.a
	$$(CC) $$($(2)) $$(LDFLAGS) -o $$@ $$^ $$(LIBS)

# Linked with no library but libc and its threads: it takes from the archive only what needs no other.
$(1)/gputop-qos-hold: $$(call helper_objects,$(1),hold) $(1)/libgputop-qos.a
	$$(CC) $$($(2)) $$(LDFLAGS) -o $$@ $$^ -pthread

$(1)/gputop-qos-symbols: $$(call helper_objects,$(1),symbols) $(1)/libgputop-qos.a
	$$(CC) $$($(2)) $$(LDFLAGS) -o $$@ $$^ -pthread

# The only program that links the HTTP libraries.
$(1)/gputop-qos-net: $$(call helper_objects,$(1),net) $(1)/libgputop-qos.a
	$$(CC) $$($(2)) $$(LDFLAGS) -o $$@ $$^ $$(NET_LIBS)

# The only one that --as-needed leaves with libibverbs.
$(1)/gputop-qos-verbs: $$(call helper_objects,$(1),verbs) $(1)/libgputop-qos.a
	$$(CC) $$($(2)) $$(LDFLAGS) -o $$@ $$^ $$(LIBS)

-include $$(if $$(wildcard $(1)/obj),$$(shell find $(1)/obj -name '*.d'))
endef

$(eval $(call flavour,$(BUILD),ALL_CFLAGS))
$(eval $(call flavour,$(BUILD)/sanitized,SAN_CFLAGS))

include backend/helpers/kmt/kmt.mk

deps:
	contrib/deps build test

include contrib/packaging/packaging.mk contrib/screenshot/screenshot.mk
-include tests/tests.mk tests/jobs/jobs.mk tests/soak/soak.mk tests/lint.mk tests/fuzz/fuzz.mk \
	tests/platforms/platforms.mk
