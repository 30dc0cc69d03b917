# make mesa builds Debian's Mesa with the adapter, under $(BUILD); nothing of Mesa's is kept here.

MESA_FOLDER ?= $(BUILD)/mesa
MESA_OPTIMIZATION ?= 2
ADAPTED = $(BUILD)/lib/nv50cc/mesa
MESA_PACKAGES := bison dpkg-dev flex g++ libdrm-dev libegl-dev libexpat1-dev libgl-dev \
	libglvnd-dev libx11-dev libx11-xcb-dev libxcb-dri2-0-dev libxcb-dri3-dev libxcb-glx0-dev \
	libxcb-present-dev libxcb-randr0-dev libxcb-shm0-dev libxcb-sync-dev libxcb-xfixes0-dev \
	libxext-dev libxfixes-dev libxrandr-dev libxshmfence-dev libxxf86vm-dev ninja-build \
	python3-mako python3-packaging python3-yaml zlib1g-dev

.PHONY: mesa deb-mesa check-mesa bench-mesa

mesa: $(BUILD)/bin/nv50cc $(BUILD)/bin/nv50ccd $(BUILD)/bin/nv50cc-gl $(ADAPTED)/link-programs \
	$(MESA_FOLDER)/adapted

$(MESA_FOLDER)/built: | $(AFTER_SETUP)
	@dpkg -s $(MESA_PACKAGES) >/dev/null 2>&1 || \
		$(SUDO) apt-get install -y --no-install-recommends $(MESA_PACKAGES)
	client/mesa/build-mesa $(MESA_FOLDER) $(MESA_OPTIMIZATION)
	@touch $@

$(MESA_FOLDER)/adapted: $(MESA_FOLDER)/built $(wildcard client/mesa/* client/mesa/*/*) $(BUILD)/lib/libnv50cc.so
	client/mesa/link-adapter $(MESA_FOLDER) $(BUILD)/lib
	@touch $@

$(BUILD)/bin/nv50cc-gl: client/mesa/nv50cc-gl
	install -D $< $@

$(BUILD)/objects/client/mesa/link_programs.o: | $(MESA_FOLDER)/built

$(ADAPTED)/link-programs: $(addprefix $(BUILD)/objects/client/,mesa/link_programs.o \
		cli/arguments.o cli/load.o cli/print.o) $(INPUTS) $(LIBRARY) $(PROTO) $(COMMON)
	@mkdir -p $(@D)
	$(link) $(CLIENT_LIBS) -lEGL -lGL

deb-mesa: mesa
	client/mesa/package $(BUILD) $(MESA_FOLDER) $(VERSION)

$(BUILD)/tests/mesa-draws: $(call objects_in,tests/mesa) $(SIMULATOR) $(ISA) $(COMMON) \
		$(call objects_in,tests/differential/generator) $(BUILD)/objects/tests/runner/gl/types.o \
		$(patsubst %,$(BUILD)/objects/tests/differential/%.o,llvmpipe scene script)
	@mkdir -p $(@D)
	$(link) -rdynamic -lEGL -lGL -lm

check-mesa: mesa $(BUILD)/tests/mesa-draws
	@TIDY=1 client/mesa/link-adapter $(MESA_FOLDER) $(BUILD)/lib
	@tests/mesa/check $(BUILD) $(or $(SHADERS),examples)

bench-mesa: mesa
	@tests/mesa/bench $(BUILD) $(or $(SHADERS),examples)
