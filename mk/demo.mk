.PHONY: demo

demo: $(BUILD)/bin/nv50cc $(BUILD)/bin/nv50ccd
	@examples/demo $(BUILD)/bin
