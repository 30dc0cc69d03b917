# Everything is built under $(BUILD). Optional targets (benchmarks, fuzzing, packages) are in mk/.

BUILD ?= build
CFLAGS ?= -O2 -g
JOBS := $(shell nproc)
MAKEFLAGS += -j$(JOBS) --no-builtin-rules
.DEFAULT_GOAL := all
.SECONDARY:
.DELETE_ON_ERROR:

PACKAGES := gcc libc6-dev pkg-config protobuf-c-compiler libprotobuf-c-dev libevent-dev \
	libsqlite3-dev libssl-dev libseccomp-dev libsystemd-dev libhiredis-dev libjansson-dev \
	libpng-dev libcmocka-dev redis-server openssl
CI_PACKAGES := clang clang-format clang-tidy libclang-rt-dev python3 flake8 mypy xz-utils \
	libegl-dev libgl-dev libegl-mesa0 libgl1-mesa-dri libdrm-dev python3-protobuf protobuf-compiler

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers
# Constant folding must round as written, so the host compiler may not fuse or reorder floats.
PROJECT_CFLAGS := -std=gnu11 -D_GNU_SOURCE -I. -I$(BUILD)/generated $(WARNINGS) \
	-ffp-contract=off -fno-math-errno -fPIC -fvisibility=hidden -pthread
PROJECT_LDFLAGS := -pthread -Wl,--as-needed -Wl,--build-id=sha1

sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects_in = $(patsubst %.c,$(BUILD)/objects/%.o,$(call sources_in,$(1)))
without_main = $(filter-out %/main.o,$(1))

SCHEMA := $(patsubst %.proto,$(BUILD)/generated/%.pb-c.c,$(wildcard proto/*.proto))
COMMON := $(call objects_in,api util)
PROTO := $(call objects_in,proto) $(SCHEMA:.c=.o)
COMPILER := $(call objects_in,frontend tgsi nv50)
LIBRARY := $(call objects_in,client/lib)
INPUTS := $(call objects_in,client/inputs)
CLI := $(call objects_in,client/cli)
DAEMON := $(call objects_in,daemon)
SIMULATOR := $(call objects_in,tests/sim)
RUNNER := $(call objects_in,tests/runner)
ISA := $(call objects_in,nv50/isa)

CLIENT_LIBS := -lprotobuf-c
DAEMON_LIBS := $(CLIENT_LIBS) -levent_core -levent_extra -levent_openssl -lsqlite3 -lssl -lcrypto \
	-lseccomp -lsystemd -lhiredis -lm
TEST_LIBS := $(DAEMON_LIBS) -lcmocka -ljansson -lpng

PROGRAMS := $(BUILD)/bin/nv50cc $(BUILD)/bin/nv50ccd $(BUILD)/bin/nv50run
TESTS := $(patsubst %.c,$(BUILD)/%,$(call sources_in,tests/unit tests/daemon))
TESTS := $(filter %_test,$(TESTS))

compile = $(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
link = $(CC) $(CFLAGS) $(PROJECT_LDFLAGS) $(LDFLAGS) $(filter %.o %.a,$^) -o $@

.PHONY: all setup setup-ci check check-programs check-shaders clean

all: $(PROGRAMS) $(BUILD)/lib/libnv50cc.so

# `make setup check` runs in parallel, so nothing may be compiled before the packages are in.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

install_packages = test -z "$$(dpkg-query -Wf '$${db:Status-Status}\n' $(1) 2>&1 | grep -vx installed)" || \
	{ $(SUDO) apt-get update && $(SUDO) env DEBIAN_FRONTEND=noninteractive \
	apt-get install -y --no-install-recommends $(1); }

setup:
	@$(call install_packages,$(PACKAGES))

setup-ci:
	@$(call install_packages,$(CI_PACKAGES))

$(BUILD)/generated/%.pb-c.c $(BUILD)/generated/%.pb-c.h: %.proto | $(AFTER_SETUP)
	@mkdir -p $(@D)
	protoc-c --c_out=$(BUILD)/generated $<

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	$(compile)

$(BUILD)/objects/%.o: %.c | $(SCHEMA) $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(compile)

$(BUILD)/bin/nv50cc: $(CLI) $(INPUTS) $(LIBRARY) $(ISA) $(PROTO) $(COMMON)
	@mkdir -p $(@D)
	$(link) $(CLIENT_LIBS) -ljansson -lm

$(BUILD)/bin/nv50ccd: $(DAEMON) $(COMPILER) $(PROTO) $(COMMON)
	@mkdir -p $(@D)
	$(link) $(DAEMON_LIBS)

$(BUILD)/bin/nv50run: $(RUNNER) $(SIMULATOR) $(INPUTS) $(LIBRARY) $(ISA) $(PROTO) $(COMMON)
	@mkdir -p $(@D)
	$(link) $(CLIENT_LIBS) -lpng -lm

# Tests and tools take what they need from one archive of everything but the main functions.
EVERYTHING := $(BUILD)/objects/everything.a
$(EVERYTHING): $(call without_main,$(COMMON) $(PROTO) $(COMPILER) $(LIBRARY) $(INPUTS) $(CLI) \
		$(DAEMON) $(SIMULATOR) $(RUNNER) $(call objects_in,tests/support))
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/tests/%_test: $(BUILD)/objects/tests/%_test.o $(BUILD)/objects/tests/support/main.o \
		$(EVERYTHING)
	@mkdir -p $(@D)
	$(link) $(TEST_LIBS)

check: check-programs check-shaders

check-programs: all $(TESTS)
	@for test in $(TESTS); do NV50CC_TEST_BUILD=$(abspath $(BUILD)) $$test || failed="$$failed $$test"; \
		done; test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }

check-shaders: all
	@tests/shaders/run $(BUILD)

clean:
	rm -rf $(BUILD)

include $(wildcard mk/*.mk)
-include $(shell find $(BUILD)/objects $(BUILD)/generated -name '*.d' 2>/dev/null)
