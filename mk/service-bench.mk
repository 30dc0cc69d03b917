# The daemon's own benchmark, and its tests at full length. See docs/sizing.md.

SERVICE_BENCH := $(BUILD)/bench/service
SERVICE_TESTS := $(patsubst %,$(BUILD)/tests/daemon/%_test,allocation cache deployment endurance limits remote)

.PHONY: bench-service check-service

$(SERVICE_BENCH): $(call objects_in,tests/bench/service) $(EVERYTHING)
	@mkdir -p $(@D)
	$(link) $(TEST_LIBS)

# PROGRAMS_FROM is a folder of .shader_test files; ONLY_ROWS names some of the measurements.
bench-service: all $(SERVICE_BENCH)
	@NV50CC_TEST_BUILD=$(abspath $(BUILD)) $(SERVICE_BENCH) $(or $(PROGRAMS_FROM),tests/shaders) \
		$(ONLY_ROWS)

check-service: all $(SERVICE_TESTS)
	@set -e; for test in $(SERVICE_TESTS); do \
		NV50CC_TEST_FULL=1 NV50CC_TEST_BUILD=$(abspath $(BUILD)) $$test; done

# This test runs the daemon inside itself, with allocations that it can fail.
$(BUILD)/tests/daemon/allocation_test: private PROJECT_LDFLAGS += \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc
