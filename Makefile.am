AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(CORE_CFLAGS) \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"' -DPKGDATADIR='"$(pkgdatadir)"'
PLAIN_CFLAGS = -std=c11 $(WARNING_FLAGS)
AM_CFLAGS = $(PLAIN_CFLAGS) $(SANITIZER_FLAGS)
LDADD = libckx.a $(CORE_LIBS) -lm

# The default, cru, makes current binutils complain.
ARFLAGS = cr

bin_PROGRAMS = ckx
pkglibexec_PROGRAMS = ckx-launch ckx-clprobe ckx-git ckx-share
noinst_LIBRARIES = libckx.a
libckx_a_SOURCES =

include src/analysis/sources.mk
include src/base/sources.mk
include src/build/sources.mk
include src/cli/sources.mk
include src/env/sources.mk
include src/plan/sources.mk
include src/record/sources.mk
include src/redact/sources.mk
include src/report/sources.mk
include src/run/sources.mk
include src/secret/sources.mk
include src/share/git/sources.mk
include src/share/sources.mk
include src/stats/sources.mk
include src/store/sources.mk
include src/trace/sources.mk
include src/upkeep/sources.mk

# A report carries its style and script, so they are compiled in.
dist_noinst_DATA = src/report/page/page.css src/report/page/page.js
nodist_libckx_a_SOURCES = page_assets.c
MOSTLYCLEANFILES = page_assets.c
page_assets.c: $(dist_noinst_DATA)
	$(AM_V_GEN)for kind in css js; do \
		echo "const unsigned char page_$$kind[] = {"; \
		od -An -v -tu1 "$(srcdir)/src/report/page/page.$$kind" | sed 's/[0-9][0-9]*/&,/g'; \
		echo '0};'; \
	done > $@.new && mv $@.new $@

# Never sanitized: the launcher's size is the floor of every run's peak memory, and the probe
# would report the drivers' leaks.
ckx_launch_SOURCES = \
	src/launch/counters.c \
	src/launch/counters.h \
	src/launch/flood.c \
	src/launch/flood.h \
	src/launch/main.c \
	src/launch/memory.c \
	src/launch/memory.h \
	src/launch/protocol.h
ckx_launch_CFLAGS = $(PLAIN_CFLAGS) -pthread
ckx_launch_LDADD =
ckx_clprobe_SOURCES = src/clprobe/format.h src/clprobe/main.c
ckx_clprobe_CFLAGS = $(PLAIN_CFLAGS)
ckx_clprobe_LDADD =

# The tracer is loaded into other people's programs, so it is never sanitized either.
if HAVE_OPENCL_HEADERS
pkglibexec_PROGRAMS += libckx-cltrace.so
endif
libckx_cltrace_so_SOURCES = \
	src/cltrace/api.c \
	src/cltrace/api.h \
	src/cltrace/calls.def \
	src/cltrace/disguise.c \
	src/cltrace/disguise.h \
	src/cltrace/fields.def \
	src/cltrace/file.c \
	src/cltrace/file.h \
	src/cltrace/format.h \
	src/cltrace/intercept.c \
	src/cltrace/notes.c \
	src/cltrace/notes.h \
	src/cltrace/queues.c \
	src/cltrace/queues.h \
	src/cltrace/stream.c \
	src/cltrace/stream.h
libckx_cltrace_so_CFLAGS = $(PLAIN_CFLAGS) -fPIC -pthread
libckx_cltrace_so_LDFLAGS = -shared
libckx_cltrace_so_LDADD =

EXTRA_DIST = .ci .clang-format .clang-tidy CHANGELOG.md LICENSE docs experiments man packages programs quickstart \
	repo ruff.toml scripts src/cli/ckx.bash tests

# The four data folders make one repo: links in the build tree, a copy when installed.
all-local: default-repo/.ckr.json
default-repo/.ckr.json: Makefile
	$(AM_V_GEN)rm -rf default-repo && mkdir default-repo && cd default-repo && \
	for part in "$(abs_srcdir)"/repo/.cm "$(abs_srcdir)"/repo/*; do $(LN_S) "$$part" .; done && \
	for module in program package experiment; do \
		$(LN_S) "$(abs_srcdir)/$${module}s" $$module; \
	done && cp "$(abs_srcdir)/repo/.ckr.json" .

completiondir = $(datadir)/bash-completion/completions
installed_repo = $(DESTDIR)$(pkgdatadir)/default-repo

install-data-local: default-repo/.ckr.json install-manual
	rm -rf "$(installed_repo)"
	$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)" "$(DESTDIR)$(completiondir)"
	cp -RL default-repo "$(installed_repo)"
	chmod -R u+w,a+rX,go-w "$(installed_repo)"
	$(INSTALL_DATA) $(srcdir)/src/cli/ckx.bash "$(DESTDIR)$(completiondir)/ckx"
	$(MKDIR_P) "$(DESTDIR)$(docdir)/docs/studies"
	$(INSTALL_DATA) $(srcdir)/README.md $(srcdir)/CHANGELOG.md $(srcdir)/LICENSE "$(DESTDIR)$(docdir)"
	$(INSTALL_DATA) $(srcdir)/docs/*.* "$(DESTDIR)$(docdir)/docs"
	$(INSTALL_DATA) $(srcdir)/docs/studies/* "$(DESTDIR)$(docdir)/docs/studies"

# The module is the same for every Python 3, so it has one place: see docs/python.md.
pymoduledir = $(pkgdatadir)/python/ckx
dist_pymodule_DATA = \
	python/ckx/__init__.py \
	python/ckx/_program.py \
	python/ckx/kernel.py \
	python/ckx/py.typed

install-data-hook:
	realpath -ms --relative-to="$(pymoduledir)" "$(bindir)/ckx" \
		> "$(DESTDIR)$(pymoduledir)/program-path"

uninstall-hook:
	rm -rf "$(DESTDIR)$(pymoduledir)/program-path" "$(DESTDIR)$(pymoduledir)/__pycache__"

uninstall-local:
	rm -rf "$(installed_repo)" "$(DESTDIR)$(docdir)/docs"
	rm -f "$(DESTDIR)$(docdir)/README.md" "$(DESTDIR)$(docdir)/CHANGELOG.md" \
		"$(DESTDIR)$(docdir)/LICENSE"
	rm -f "$(DESTDIR)$(completiondir)/ckx" "$(DESTDIR)$(mandir)"/man1/ckx.1 \
		"$(DESTDIR)$(mandir)"/man1/ckx-*.1

if CAN_RUN_CKX
noinst_DATA = man1/ckx.1
man1/ckx.1: ckx$(EXEEXT) man/ckx.1.in
	$(AM_V_GEN)./ckx __manual $(srcdir)/man/ckx.1.in man1
install-manual: man1/ckx.1
	$(MKDIR_P) "$(DESTDIR)$(mandir)/man1"
	$(INSTALL_DATA) man1/*.1 "$(DESTDIR)$(mandir)/man1"
else
install-manual:
endif

clean-local:
	rm -rf default-repo man1

dist-hook:
	find "$(distdir)" \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \) \
		-prune -exec rm -rf {} +

check_PROGRAMS = unit-tests
unit_tests_SOURCES = \
	tests/unit/main.c \
	tests/unit/suites.h \
	tests/unit/test_json.c \
	tests/unit/test_plan.c \
	tests/unit/test_stats.c

check-local: unit-tests$(EXEEXT)
	./unit-tests --quiet
	CKX_TEST_BUILD="$(abs_builddir)" CKX_TEST_CFLAGS="$(WARNING_FLAGS) $(SANITIZER_FLAGS)" \
		PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest -q -p no:cacheprovider $(srcdir)/tests \
		-n auto --maxprocesses=4 --dist=loadfile $(PYTEST_FLAGS)

.PHONY: install-manual
