# make install, install-client and uninstall take PREFIX, LIBDIR and DESTDIR. make dist and make deb
# write to $(BUILD)/packages.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
# A relative LIBDIR, such as lib32, is under the prefix.
libdir = $(if $(filter /%,$(LIBDIR)),$(LIBDIR),$(PREFIX)/$(LIBDIR))
docdir = $(PREFIX)/share/doc/nv50cc
unitdir = $(PREFIX)/lib/systemd

# Each is SOURCE:DESTINATION. `into` keeps the files' names.
into = $(foreach file,$(2),$(file):$(1)/$(notdir $(file)))

CLIENT_FILES = $(call into,$(libdir),$(BUILD)/lib/libnv50cc.so.$(VERSION)) \
	$(call into,$(PREFIX)/include,api/nv50cc.h)
CLIENT_TEMPLATES = $(call into,$(libdir)/pkgconfig,packaging/nv50cc.pc)
CLIENT_LINKS = libnv50cc.so.$(VERSION):$(libdir)/$(SONAME) $(SONAME):$(libdir)/libnv50cc.so

PROGRAM_FILES = $(call into,$(PREFIX)/bin,$(BUILD)/bin/nv50cc $(BUILD)/bin/nv50ccd) \
	$(call into,$(PREFIX)/libexec/nv50cc,packaging/update-packs)
DATA_FILES = $(call into,$(PREFIX)/share/nv50cc/proto,$(wildcard proto/*.proto)) \
	$(call into,$(PREFIX)/share/man/man1,packaging/man/nv50cc.1) \
	$(call into,$(PREFIX)/share/man/man3,packaging/man/libnv50cc.3) \
	$(call into,$(PREFIX)/share/man/man8,packaging/man/nv50ccd.8) \
	$(call into,$(docdir),$(wildcard README.md)) \
	$(call into,$(docdir)/docs,$(wildcard docs/*.*)) \
	$(call into,$(docdir)/examples,$(wildcard examples/*.*)) \
	packaging/completion.bash:$(PREFIX)/share/bash-completion/completions/nv50cc
UNIT_TEMPLATES = $(call into,$(unitdir)/system,$(wildcard systemd/system/*)) \
	$(call into,$(unitdir)/user,$(wildcard systemd/user/*))

source_of = $(word 1,$(subst :, ,$(1)))
place_of = "$(DESTDIR)$(word 2,$(subst :, ,$(1)))"

define end_of_command


endef
for_each_file = $(foreach pair,$(1),$(call $(2),$(call source_of,$(pair)),$(call place_of,$(pair)))$(end_of_command))

install_program = install -D -m 755 $(1) $(2)
install_data = install -D -m 644 $(1) $(2)
install_link = ln -sfn $(1) $(2)
# Templates are written for the prefix /usr.
install_template = sed \
	-e 's,/usr\(/[a-z]*/nv50cc\),$(PREFIX)\1,g' -e 's,@PREFIX@,$(PREFIX),' \
	-e 's,@LIBDIR@,$(libdir),' -e 's,@VERSION@,$(VERSION),' $(1) | install -D -m 644 /dev/stdin $(2)
remove_file = rm -f $(2)

.PHONY: install install-client uninstall dist deb check-packaging

install-client: client
	@$(call for_each_file,$(CLIENT_FILES),install_data)
	@$(call for_each_file,$(CLIENT_TEMPLATES),install_template)
	@$(call for_each_file,$(CLIENT_LINKS),install_link)

install: install-client $(BUILD)/bin/nv50cc $(BUILD)/bin/nv50ccd
	@$(call for_each_file,$(PROGRAM_FILES),install_program)
	@$(call for_each_file,$(DATA_FILES),install_data)
	@$(call for_each_file,$(UNIT_TEMPLATES),install_template)
	@install -d "$(DESTDIR)$(PREFIX)/share/nv50cc/shaders"

uninstall:
	@$(call for_each_file,$(CLIENT_FILES) $(CLIENT_TEMPLATES) $(CLIENT_LINKS) $(PROGRAM_FILES) \
		$(DATA_FILES) $(UNIT_TEMPLATES),remove_file)
	@for folder in libexec/nv50cc share/nv50cc/proto share/nv50cc/shaders share/nv50cc \
		share/doc/nv50cc/docs share/doc/nv50cc/examples share/doc/nv50cc; do \
		rmdir "$(DESTDIR)$(PREFIX)/$$folder" 2>/dev/null || true; done

PACKAGE_FOLDER = $(BUILD)/packages
RELEASE = nv50cc-$(VERSION)
DEBIAN_TOOLS := dpkg-dev debhelper

dist:
	@mkdir -p $(PACKAGE_FOLDER)
	tar --create --gzip --file $(PACKAGE_FOLDER)/$(RELEASE).tar.gz --exclude-vcs \
		--exclude-vcs-ignores --sort=name --owner=0 --group=0 --numeric-owner \
		--transform 's,^,$(RELEASE)/,S' $(filter-out build $(BUILD),$(wildcard * .c* .flake8))

# The packages are built from the tarball, which shows that it is whole.
deb: dist | $(AFTER_SETUP)
	@dpkg -s $(DEBIAN_TOOLS) >/dev/null 2>&1 || \
		$(SUDO) apt-get install -y --no-install-recommends $(DEBIAN_TOOLS)
	cd $(PACKAGE_FOLDER) && rm -rf $(RELEASE) && tar -xf $(RELEASE).tar.gz && cd $(RELEASE) && \
		env -u MAKEFLAGS -u MFLAGS -u BUILD dpkg-buildpackage --build=binary --no-sign
	rm -rf $(PACKAGE_FOLDER)/$(RELEASE)

check-packaging: all
	@tests/packaging/check $(BUILD)
