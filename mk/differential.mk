# Comparisons with llvmpipe; docs/differential.md says more.

DIFFERENTIAL := $(BUILD)/bin/nv50diff
SEED ?= 1
COUNT ?= 1000

.PHONY: fuzz-differential check-apps

fuzz-differential: $(DIFFERENTIAL) $(BUILD)/bin/nv50ccd
	@$(DIFFERENTIAL) --seed $(SEED) --count $(COUNT) --folder $(BUILD)/differential

# glamor/82 and 88 read stops[-1] unless their uniforms are sorted, which random ones are not.
check-apps: $(DIFFERENTIAL) $(BUILD)/bin/nv50ccd
	@find $(or $(CORPUS),$(error Set CORPUS to the corpus folder))/apps -name '*.shader_test' \
		! -path '*/glamor/8[28].*' | sort | xargs -d '\n' $(DIFFERENTIAL) --seed $(SEED)

$(DIFFERENTIAL): $(call objects_in,tests/differential) $(call without_main,$(RUNNER)) \
		$(SIMULATOR) $(INPUTS) $(LIBRARY) $(ISA) $(PROTO) $(COMMON)
	@mkdir -p $(@D)
	$(link) $(CLIENT_LIBS) -lEGL -lGL -lpng -lm
