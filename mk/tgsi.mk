# `make check-tgsi-size CORPUS=DIR` compares the size of our TGSI with Mesa's, in DIR/tgsi.

.PHONY: check-tgsi-size

check-tgsi-size: all
	@tests/tgsi/check-size $(BUILD) $(or $(CORPUS),$(error Set CORPUS to the corpus folder))
