# `make lint` checks all code; `make lint ONLY=PATH` checks one folder or file.

ONLY ?= api client daemon frontend nv50 proto tests tgsi util
LINT_FILES = $(shell find $(wildcard $(ONLY)) -name '*.[ch]')
# The Mesa adapter compiles only against Mesa's headers, so `make check-mesa` tidies it.
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter-out client/mesa/%,$(call sources_in,$(ONLY))))

.PHONY: lint lint-python format

lint: $(TIDY_STAMPS)
	@clang-format --dry-run --Werror $(LINT_FILES)

PYTHON_FILES = $(sort $(shell find examples tests -name '*.py'; grep -rl '^.!.*python' examples tests))

# Debian's own interpreter, which is the one that sees Debian's modules.
lint-python:
	@/usr/bin/python3 -m flake8 --max-line-length 100 $(PYTHON_FILES)
	@/usr/bin/python3 -m mypy --strict --scripts-are-modules \
		--cache-dir $(BUILD)/mypy $(PYTHON_FILES)

format:
	@clang-format -i $(LINT_FILES)

$(BUILD)/tidy/%.ok: %.c .clang-tidy | $(SCHEMA)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(PROJECT_CFLAGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@
