# Benchmarks. See docs/performance.md.

$(BUILD)/bench/in-process: $(BUILD)/objects/tests/bench/in_process.o $(EVERYTHING)
	@mkdir -p $(@D)
	$(link) $(TEST_LIBS)
