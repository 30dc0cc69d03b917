# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS under ASan and UBSan, and needs clang and
# libclang-rt-dev. Its corpus and any finding stay in build/fuzz. FUZZ_SEEDS names more shaders to
# start from, as files or folders.

FUZZ_TARGETS ?= glsl ir tgsi requests frames replies entries
FUZZ_SECONDS ?= 900
FUZZ_SEEDS ?=
FUZZ_CFLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

.PHONY: fuzz fuzz-seeds

fuzz:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
		$(addprefix run-fuzzer-,$(FUZZ_TARGETS))

$(BUILD)/fuzzers/seeds: $(addprefix $(BUILD)/objects/tests/fuzz/,seeds.o fuzz.o) $(EVERYTHING)
	@mkdir -p $(@D)
	$(link) $(TEST_LIBS)

$(BUILD)/fuzzers/%: $(BUILD)/objects/tests/fuzz/%.o $(BUILD)/objects/tests/fuzz/fuzz.o $(EVERYTHING)
	@mkdir -p $(@D)
	$(link) -fsanitize=fuzzer $(TEST_LIBS)

fuzz-seeds: $(BUILD)/fuzzers/seeds
	@find tests/shaders $(FUZZ_SEEDS) -type f -size -16k -exec $< $(BUILD)/corpus {} +

run-fuzzer-%: $(BUILD)/fuzzers/% fuzz-seeds
	@mkdir -p $(BUILD)/corpus/$* $(BUILD)/findings
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=60 \
		-artifact_prefix=$(BUILD)/findings/$*- $(BUILD)/corpus/$* 2>$(BUILD)/$*.log || \
		{ tail -n 60 $(BUILD)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(BUILD)/$*.log)"
