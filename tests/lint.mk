# Linters. FILES=... narrows any of these targets to those files and folders.

.PHONY: lint lint-changed format lint-format lint-tidy lint-shell lint-python lint-man \
	lint-layers lint-warnings

# Looking at the files costs time, so other goals do not.
ifneq ($(filter lint% format,$(MAKECMDGOALS)),)

FILES ?= $(wildcard .ci backend contrib include man tests tui)
LINT_FILES := $(sort $(shell find $(FILES) -name __pycache__ -prune -o -type f -print))
LINT_C := $(filter %.c %.h,$(LINT_FILES))
LINT_PYTHON := $(filter %.py tests/check-layers,$(LINT_FILES))
LINT_TYPED := $(filter contrib/%,$(LINT_PYTHON))
LINT_MAN := $(filter $(addprefix man/%.,1 5 7 8),$(LINT_FILES))
LINT_SHELL := $(shell awk 'FNR == 1 && /^.(!.*[ \/](ba|da)?sh$$| shellcheck shell=)/ \
	{ print FILENAME } { nextfile }' $(LINT_FILES) /dev/null)

# The kernel module compiles only inside the kernel's build, and rocm/ only with ROCr.
RIG_ROCM := $(shell bash -c '. tests/rig/common && echo "$$rocm"')
TIDY_SOURCES := $(filter-out tests/rig/module/% $(if $(RIG_ROCM),,tests/rig/rocm/%),\
	$(filter %.c,$(LINT_FILES)))
TIDY_STAMPS := $(TIDY_SOURCES:%.c=$(BUILD)/lint/%.tidy)
TIDY_FLAGS = -std=gnu11 $(ALL_CPPFLAGS) -Itests/unit

RIG_TIDY_STAMPS := $(filter $(BUILD)/lint/tests/rig/% $(BUILD)/lint/tests/jobs/%,$(TIDY_STAMPS))
$(RIG_TIDY_STAMPS): TIDY_FLAGS = -std=gnu11 -D_GNU_SOURCE -Itests/rig/module -Itests/rig/gpu-job \
	-isystem $(shell tests/rig/fetch-kernel --kernel 6)/include $(if $(RIG_ROCM),-isystem $(RIG_ROCM)/include)
$(RIG_TIDY_STAMPS): | rig-6

# The sed drops the count of warnings in system headers, which are not shown.
$(BUILD)/lint/%.tidy: %.c .clang-tidy
	@mkdir -p $(@D)
	@echo "clang-tidy $<"
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) >$@.log 2>&1 || \
		{ sed '/^[0-9]* warnings* generated/d' $@.log; exit 1; }
	@$(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@touch $@

-include $(wildcard $(TIDY_STAMPS:=.d))
endif

lint: lint-layers lint-format lint-shell lint-python lint-man lint-warnings lint-tidy

# It reads the object files that lint-warnings builds.
lint-layers: lint-warnings
	@tests/check-layers $(BUILD)/lint/strict

# The whole product, whatever FILES says.
lint-warnings:
	@$(MAKE) -s BUILD=$(BUILD)/lint/strict WERROR=-Werror all

lint-format:
	@$(if $(LINT_C),clang-format --dry-run --Werror $(LINT_C),:)

lint-tidy: $(TIDY_STAMPS)
	@$(if $(RIG_ROCM),:,echo "SKIPPED clang-tidy on tests/rig/rocm: run 'make deps-rocm'")

lint-shell:
	@$(if $(LINT_SHELL),shellcheck --external-sources $(LINT_SHELL),:)

lint-python:
	@$(if $(LINT_PYTHON),flake8 $(LINT_PYTHON),:)
	@$(if $(LINT_TYPED),mypy --strict --cache-dir $(BUILD)/lint/mypy $(LINT_TYPED),:)

# From their own folder, where mandoc finds the pages that they refer to.
lint-man:
	@$(if $(LINT_MAN),cd man && mandoc -Tlint $(notdir $(LINT_MAN)),:)

format:
	@$(if $(LINT_C),clang-format -i $(LINT_C),:)

# What differs from SINCE; by default, from main or through a commit made in this work tree.
OWN_COMMITS = $(shell git reflog --format='%h %gs' HEAD | awk '$$2 ~ /^commit/ { print $$1 }')
CHANGED_FILES = $(wildcard $(sort $(shell \
	git diff --name-only --merge-base $(or $(SINCE),main); \
	git ls-files --others --exclude-standard; \
	$(if $(SINCE),,$(if $(OWN_COMMITS),git show --name-only --format= $(OWN_COMMITS))))))

lint-changed:
	@$(MAKE) --no-print-directory --keep-going lint \
		FILES='$(if $(filter command%,$(origin FILES)),$(FILES),$(or $(CHANGED_FILES),/dev/null))'
