AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(CORE_CFLAGS) \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"' -DPKGDATADIR='"$(pkgdatadir)"'
PLAIN_CFLAGS = -std=c11 $(WARNING_FLAGS)
AM_CFLAGS = $(PLAIN_CFLAGS) $(SANITIZER_FLAGS)
LDADD = libckx.a $(CORE_LIBS) -lm

# The default, cru, makes current binutils complain.
ARFLAGS = cr

bin_PROGRAMS = ckx
pkglibexec_PROGRAMS = ckx-launch ckx-link ckx-clprobe ckx-git ckx-archive
noinst_LIBRARIES = libckx.a
libckx_a_SOURCES =

include src/analysis/sources.mk
include src/archive/sources.mk
include src/base/sources.mk
include src/build/sources.mk
include src/bundle/sources.mk
include src/ck/sources.mk
include src/cli/sources.mk
include src/deps/sources.mk
include src/git/sources.mk
include src/history/sources.mk
include src/import/sources.mk
include src/launch/sources.mk
include src/link/sources.mk
include src/machine/sources.mk
include src/observe/sources.mk
include src/plan/sources.mk
include src/probe/sources.mk
include src/record/sources.mk
include src/redact/sources.mk
include src/replay/sources.mk
include src/report/pdf/sources.mk
include src/report/sources.mk
include src/run/sources.mk
include src/search/sources.mk
include src/secret/sources.mk
include src/stats/sources.mk
include src/store/sources.mk
include src/table/sources.mk
include src/target/sources.mk
include src/upkeep/sources.mk

EXTRA_DIST = .ci .clang-format .clang-tidy CHANGELOG.md LICENSE docs experiments man packages programs quickstart \
	repo ruff.toml scripts src/cli/ckx.bash src/link/ld.sh tests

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
	$(MKDIR_P) "$(DESTDIR)$(docdir)"
	$(INSTALL_DATA) $(srcdir)/README.md $(srcdir)/CHANGELOG.md $(srcdir)/LICENSE "$(DESTDIR)$(docdir)"
	rm -rf "$(DESTDIR)$(docdir)/docs"
	cp -R $(srcdir)/docs "$(DESTDIR)$(docdir)"
	chmod -R u+w,a+rX,go-w "$(DESTDIR)$(docdir)/docs"

# The module is the same for every Python 3, so it has one place. A .pth file leads there from any
# folder in the prefix that Python searches: see docs/reference/scripting.md.
pymoduledir = $(pkgdatadir)/python/ckx
dist_pymodule_DATA = \
	python/ckx/__init__.py \
	python/ckx/_program.py \
	python/ckx/kernel.py \
	python/ckx/py.typed

install-data-hook:
	realpath -ms --relative-to="$(pymoduledir)" "$(bindir)/ckx" \
		> "$(DESTDIR)$(pymoduledir)/program-path"
	@found=; for python in "$(PYTHON)" python3; do \
		site=$$("$$python" -B "$(srcdir)/scripts/python_site.py" "$(prefix)" 2>/dev/null); \
		test -n "$$site" || continue; \
		found=yes site="$(prefix)/$$site"; \
		$(MKDIR_P) "$(DESTDIR)$$site" && \
		realpath -ms --relative-to="$$site" "$(pkgdatadir)/python" > "$(DESTDIR)$$site/ckx.pth" && \
		chmod 644 "$(DESTDIR)$$site/ckx.pth" || exit 1; \
	done; \
	test -n "$$found" || echo "Python does not look in this prefix. To import ckx, set:" \
		"export PYTHONPATH=\"$(pkgdatadir)/python\""

uninstall-hook:
	rm -rf "$(DESTDIR)$(pymoduledir)/program-path" "$(DESTDIR)$(pymoduledir)/__pycache__"
	rm -f "$(DESTDIR)$(prefix)"/lib*/*/*-packages/ckx.pth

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
include tests/unit/sources.mk

check-local: unit-tests$(EXEEXT)
	./unit-tests --quiet
	CKX_TEST_BUILD="$(abs_builddir)" CKX_TEST_CFLAGS="$(WARNING_FLAGS) $(SANITIZER_FLAGS)" \
		PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest -q -p no:cacheprovider -p no:benchmark \
		$(srcdir)/tests -n auto --maxprocesses=4 --dist=loadfile $(PYTEST_FLAGS)

.PHONY: install-manual
