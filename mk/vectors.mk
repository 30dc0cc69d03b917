# `make check-vectors CORPUS=DIR` holds the simulator and the decoder to DIR/nv50-vectors.

VECTORS_TOOL := $(BUILD)/tests/check-vectors

.PHONY: check-vectors

check-vectors: $(VECTORS_TOOL)
	@$(VECTORS_TOOL) $(or $(CORPUS),$(error Set CORPUS to the corpus folder))/nv50-vectors

$(VECTORS_TOOL): $(call objects_in,tests/vectors) $(SIMULATOR) $(ISA) $(COMMON)
	@mkdir -p $(@D)
	$(link) -ljansson -lm
