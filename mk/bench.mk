# `make bench`, with CORPUS=FOLDER for the application corpora. See docs/performance.md.

BENCH_PACKAGES := python3 libegl-dev libgl-dev libegl-mesa0

.PHONY: bench bench-packages

bench: all $(BUILD)/bench/in-process $(BUILD)/bench/mesa-compile
	@tests/bench/bench.py --build $(BUILD) $(if $(CORPUS),$(CORPUS)/apps $(CORPUS)/apps-modern)

bench-packages:
	@$(call install_packages,$(BENCH_PACKAGES))

$(BUILD)/bench/in-process: $(BUILD)/objects/tests/bench/in_process.o $(EVERYTHING)
	@mkdir -p $(@D)
	$(link) $(TEST_LIBS)

$(BUILD)/objects/tests/bench/mesa_compile.o: | bench-packages
$(BUILD)/bench/mesa-compile: $(BUILD)/objects/tests/bench/mesa_compile.o
	@mkdir -p $(@D)
	$(link) -lEGL -lGL
