# The shared library. It exports only what api/nv50cc.h marks NV50CC_EXPORT.
# A 32-bit one: make client BUILD=build/i386 CC='gcc -m32'

VERSION := $(shell sed -n 's/^\#define NV50CC_VERSION "\(.*\)"/\1/p' api/nv50cc.h)
# Goes up whenever a public struct or call changes, since callers lay the structs out.
SONAME := libnv50cc.so.0

.PHONY: client

client: $(BUILD)/lib/libnv50cc.so

# From an archive, the linker takes only the helpers that the library calls.
$(BUILD)/objects/library-support.a: $(PROTO) $(COMMON)
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/lib/libnv50cc.so.$(VERSION): $(LIBRARY) $(BUILD)/objects/library-support.a
	@mkdir -p $(@D)
	$(link) -shared -Wl,-soname,$(SONAME) $(CLIENT_LIBS)

$(BUILD)/lib/libnv50cc.so: $(BUILD)/lib/libnv50cc.so.$(VERSION)
	ln -sf $(<F) $(@D)/$(SONAME)
	ln -sf $(SONAME) $@
