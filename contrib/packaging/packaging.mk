# The rules for `make install`, `make uninstall`, `make deb` and `make rpm`.

.PHONY: install uninstall deb rpm

BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/gputop-qos
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system

# Pairs of SOURCE:TARGET, from which both install and uninstall work.
INSTALLED_PROGRAMS = $(BUILD)/gputop-qos:$(BINDIR)/gputop-qos \
	$(foreach name,$(filter-out gputop-qos,$(PROGRAMS)),$(BUILD)/$(name):$(LIBEXECDIR)/$(name))
INSTALLED_DATA = \
	$(foreach page,$(wildcard man/*.[578]),\
		$(page):$(MANDIR)/man$(subst .,,$(suffix $(page)))/$(notdir $(page))) \
	$(foreach file,$(wildcard contrib/python/*.py contrib/prometheus/alerts.y*ml \
		contrib/grafana/*.json contrib/kubernetes/*),\
		$(file):$(DATADIR)/gputop-qos/$(file:contrib/%=%)) \
	$(foreach file,README.md $(wildcard docs/*),$(file):$(DOCDIR)/$(file)) \
	contrib/completion/gputop-qos.bash:$(DATADIR)/bash-completion/completions/gputop-qos \
	include/gputop_qos_gate.h:$(INCLUDEDIR)/gputop_qos_gate.h \
	$(BUILD)/gputop-qos.service:$(UNITDIR)/gputop-qos.service

source_of = $(firstword $(subst :, ,$(1)))
target_of = "$(DESTDIR)$(lastword $(subst :, ,$(1)))"
define install_one
	install -D -m $(1) $(call source_of,$(2)) $(call target_of,$(2))

endef

install: all
	sed 's|=/usr/bin/gputop-qos|=$(BINDIR)/gputop-qos|' contrib/systemd/gputop-qos.service \
		>$(BUILD)/gputop-qos.service
	$(foreach pair,$(INSTALLED_PROGRAMS),$(call install_one,755,$(pair)))
	$(foreach pair,$(INSTALLED_DATA),$(call install_one,644,$(pair)))
	@rm $(BUILD)/gputop-qos.service

uninstall:
	rm -f $(foreach pair,$(INSTALLED_PROGRAMS) $(INSTALLED_DATA),$(call target_of,$(pair)))
	@for folder in "$(DESTDIR)$(LIBEXECDIR)" "$(DESTDIR)$(DATADIR)/gputop-qos" \
		"$(DESTDIR)$(DOCDIR)"; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done

# The deb and the rpm are built from a copy of the sources, with the distribution's own flags.
# The platform tests save time with OBJECTS, a build folder whose up-to-date objects are used.
SOURCE_NAME := gputop-qos-$(VERSION)
PACK_SOURCES = tar -c --exclude=__pycache__ --exclude='*.d' --transform='s|^obj|build/obj|' \
	--transform='s|^|$(SOURCE_NAME)/|' Makefile LICENSE README.md backend contrib docs include man tui \
	$(if $(OBJECTS),-C $(OBJECTS) obj)
WITHOUT_OUR_MAKE := env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u BUILD -u PREFIX -u DESTDIR
PACKAGER ?= $(or $(DEBFULLNAME),The gputop-qos authors) <$(or $(DEBEMAIL),gputop-qos@example.org)>

deb:
	@command -v dh >/dev/null || { echo "debhelper is missing; run 'contrib/deps package'" >&2; exit 1; }
	rm -rf $(BUILD)/deb && mkdir -p $(BUILD)/deb
	$(PACK_SOURCES) | tar -x -C $(BUILD)/deb
	cd $(BUILD)/deb/$(SOURCE_NAME) && cp -r contrib/packaging/debian . && \
	cp LICENSE debian/copyright && \
	sed -i 's|@PACKAGER@|$(PACKAGER)|' debian/control && \
	printf 'gputop-qos (%s) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' \
		$(VERSION) $(VERSION) '$(PACKAGER)' "$$(date -R -d '1 minute ago')" >debian/changelog && \
	$(WITHOUT_OUR_MAKE) dpkg-buildpackage --build=binary --no-sign --no-pre-clean
	cp $(BUILD)/deb/gputop-qos_$(VERSION)_*.deb $(BUILD)/

# On Debian, rpm's database has none of the installed libraries, so it gets --nodeps there.
rpm:
	@command -v rpmbuild >/dev/null || { echo "rpmbuild is missing; run 'contrib/deps package'" >&2; exit 1; }
	rm -rf $(BUILD)/rpm && mkdir -p $(BUILD)/rpm/SOURCES
	$(PACK_SOURCES) -z -f $(abspath $(BUILD))/rpm/SOURCES/$(SOURCE_NAME).tar.gz
	$(WITHOUT_OUR_MAKE) rpmbuild -bb $$(command -v dpkg >/dev/null && echo --nodeps) \
		--define '_topdir $(abspath $(BUILD))/rpm' --define 'source_version $(VERSION)' \
		contrib/packaging/gputop-qos.spec
	cp $(BUILD)/rpm/RPMS/*/$(SOURCE_NAME)-*.rpm $(BUILD)/
