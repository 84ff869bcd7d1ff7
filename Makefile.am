AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(CORE_CFLAGS) \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"' -DPKGDATADIR='"$(pkgdatadir)"'
PLAIN_CFLAGS = -std=c11 $(WARNING_FLAGS)
AM_CFLAGS = $(PLAIN_CFLAGS) $(SANITIZER_FLAGS)
LDADD = libckx.a $(CORE_LIBS) -lm

bin_PROGRAMS = ckx
pkglibexec_PROGRAMS = ckx-launch ckx-clprobe ckx-share
noinst_LIBRARIES = libckx.a

libckx_a_SOURCES = \
	src/analysis/analysis.h \
	src/analysis/compare.c \
	src/analysis/defaults.c \
	src/analysis/differences.c \
	src/analysis/question.c \
	src/analysis/question.h \
	src/analysis/select.c \
	src/analysis/select.h \
	src/analysis/steps.c \
	src/analysis/study.c \
	src/analysis/study.h \
	src/analysis/summary.c \
	src/analysis/trace_totals.c \
	src/analysis/trace_totals.h \
	src/analysis/trends.c \
	src/analysis/trends.h \
	src/analysis/warnings.c \
	src/base/error.c \
	src/base/error.h \
	src/base/fs.c \
	src/base/fs.h \
	src/base/fs_tree.c \
	src/base/hash.c \
	src/base/hash.h \
	src/base/interrupt.c \
	src/base/interrupt.h \
	src/base/json.c \
	src/base/json.h \
	src/base/json_parse.c \
	src/base/json_print.c \
	src/base/launcher.c \
	src/base/launcher.h \
	src/base/notice.c \
	src/base/notice.h \
	src/base/paths.c \
	src/base/paths.h \
	src/base/random.h \
	src/base/schema.c \
	src/base/schema.h \
	src/base/shell.c \
	src/base/shell.h \
	src/base/text.c \
	src/base/text.h \
	src/build/build.c \
	src/build/build.h \
	src/build/inputs.c \
	src/build/inputs.h \
	src/build/program.c \
	src/build/program.h \
	src/build/scaffold.c \
	src/build/scaffold.h \
	src/build/sources.c \
	src/build/sources.h \
	src/cltrace/format.h \
	src/env/deps.c \
	src/env/dataset.c \
	src/env/dataset.h \
	src/env/detect.c \
	src/env/detect.h \
	src/env/device.c \
	src/env/device.h \
	src/env/env.c \
	src/env/env.h \
	src/env/governor.c \
	src/env/governor.h \
	src/env/install.c \
	src/env/install.h \
	src/env/machine.c \
	src/env/machine.h \
	src/env/need.c \
	src/env/need.h \
	src/env/resolve.c \
	src/env/resolve.h \
	src/env/software.c \
	src/env/software.h \
	src/plan/levels.c \
	src/plan/levels.h \
	src/plan/plan.c \
	src/plan/plan.h \
	src/plan/schedule.c \
	src/plan/schedule.h \
	src/plan/trends.c \
	src/plan/trends.h \
	src/plan/variant.c \
	src/plan/variant.h \
	src/record/cell.c \
	src/record/cell.h \
	src/record/ck_calls.c \
	src/record/ck_describe.c \
	src/record/ck_points.c \
	src/record/ck_points.h \
	src/record/csv.c \
	src/record/csv.h \
	src/record/csv_survey.c \
	src/record/csv_units.c \
	src/record/experiment.c \
	src/record/experiment.h \
	src/record/file_factors.c \
	src/record/file_factors.h \
	src/record/flat.c \
	src/record/flat.h \
	src/record/gbench.c \
	src/record/gbench.h \
	src/record/gbench_import.c \
	src/record/hyperfine.c \
	src/record/import.c \
	src/record/import.h \
	src/record/import_store.c \
	src/record/importer.h \
	src/record/journal.c \
	src/record/journal.h \
	src/record/merge.c \
	src/record/points.c \
	src/record/points.h \
	src/record/sheet.c \
	src/record/sheet.h \
	src/record/table.c \
	src/record/table.h \
	src/record/timer.c \
	src/record/traced_runs.c \
	src/record/traced_runs.h \
	src/record/traces.c \
	src/record/traces.h \
	src/report/export.c \
	src/report/export.h \
	src/report/grid.c \
	src/report/grid.h \
	src/report/phrases.c \
	src/report/phrases.h \
	src/report/quantity.c \
	src/report/quantity.h \
	src/report/terminal.c \
	src/report/terminal.h \
	src/report/terminal_compare.c \
	src/report/terminal_outline.c \
	src/report/terminal_page.c \
	src/report/terminal_study.c \
	src/report/terminal_trace.c \
	src/report/terminal_trace.h \
	src/report/terminal_trends.c \
	src/run/builds.c \
	src/run/collect.c \
	src/run/collect.h \
	src/run/datasets.c \
	src/run/datasets.h \
	src/run/measure.c \
	src/run/measure.h \
	src/run/once.c \
	src/run/pipeline.c \
	src/run/pipeline.h \
	src/run/progress.c \
	src/run/progress.h \
	src/run/provenance.c \
	src/run/provenance.h \
	src/run/rounds.c \
	src/run/rounds.h \
	src/run/same_output.c \
	src/run/same_output.h \
	src/run/session.c \
	src/run/session.h \
	src/run/tracing.c \
	src/run/tracing.h \
	src/run/workload.c \
	src/stats/bootstrap.c \
	src/stats/distribution.c \
	src/stats/distribution.h \
	src/stats/interval.c \
	src/stats/interval.h \
	src/stats/line.c \
	src/stats/line.h \
	src/stats/verdict.c \
	src/stats/verdict.h \
	src/store/alias.c \
	src/store/alias.h \
	src/store/cid.c \
	src/store/cid.h \
	src/store/edit.c \
	src/store/edit.h \
	src/store/entry.c \
	src/store/entry.h \
	src/store/lookup.c \
	src/store/repo.c \
	src/store/repo.h \
	src/trace/call.c \
	src/trace/call.h \
	src/trace/dvdt.c \
	src/trace/dvdt.h \
	src/trace/dvdt_call.c \
	src/trace/dvdt_call.h \
	src/trace/dvdt_read.c \
	src/trace/dvdt_read.h \
	src/trace/dvdt_schema.c \
	src/trace/dvdt_schema.h \
	src/trace/file.c \
	src/trace/file.h \
	src/trace/json_out.c \
	src/trace/json_out.h \
	src/trace/stream.c \
	src/trace/stream.h \
	src/trace/timeline.c \
	src/trace/timeline.h \
	src/trace/totals.c \
	src/trace/totals.h \
	src/trace/trace.c \
	src/trace/trace.h \
	src/trace/trim.c

# Reports.
libckx_a_SOURCES += \
	src/analysis/breakdown.c \
	src/analysis/evidence.c \
	src/analysis/evidence.h \
	src/analysis/headline.c \
	src/analysis/run_timeline.c \
	src/analysis/scaling.c \
	src/report/chart/canvas.c \
	src/report/chart/canvas.h \
	src/report/chart/chart.c \
	src/report/chart/chart.h \
	src/report/chart/lines.c \
	src/report/chart/rows.c \
	src/report/chart/ruler.c \
	src/report/page/compose.c \
	src/report/page/compose.h \
	src/report/page/context.c \
	src/report/page/curves.c \
	src/report/page/document.c \
	src/report/page/document.h \
	src/report/page/draft.c \
	src/report/page/draft.h \
	src/report/page/finding.c \
	src/report/page/html.c \
	src/report/page/markdown.c \
	src/report/page/means.c \
	src/report/page/names.c \
	src/report/page/parts.c \
	src/report/page/ratios.c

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

ckx_SOURCES = \
	src/cli/cmd_env.c \
	src/cli/cmd_import.c \
	src/cli/cmd_report.c \
	src/cli/cmd_results.c \
	src/cli/cmd_run.c \
	src/cli/cmd_share.c \
	src/cli/cmd_store.c \
	src/cli/cmd_trace.c \
	src/cli/command.h \
	src/cli/commands.c \
	src/cli/complete.c \
	src/cli/help.c \
	src/cli/invocation.c \
	src/cli/main.c \
	src/cli/manual.c \
	src/cli/parse.c

ckx_share_SOURCES = \
	src/share/arrivals.c \
	src/share/arrivals.h \
	src/share/export.c \
	src/share/import.c \
	src/share/main.c \
	src/share/manifest.c \
	src/share/manifest.h \
	src/share/member.c \
	src/share/member.h \
	src/share/request.h \
	src/share/zip_read.c \
	src/share/zip_read.h \
	src/share/zip_write.c \
	src/share/zip_write.h
ckx_share_CPPFLAGS = $(AM_CPPFLAGS) $(SHARE_CFLAGS)
ckx_share_LDADD = $(LDADD) $(SHARE_LIBS)

# Never sanitized: the launcher's size is the floor of every run's peak memory, and the probe
# would report the drivers' leaks.
ckx_launch_SOURCES = \
	src/launch/counters.c \
	src/launch/counters.h \
	src/launch/main.c \
	src/launch/protocol.h
ckx_launch_CFLAGS = $(PLAIN_CFLAGS)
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

EXTRA_DIST = .clang-format .clang-tidy LICENSE docs experiments man packages programs quickstart \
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
	rm -rf "$(installed_repo)"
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
	find "$(distdir)" -name __pycache__ -prune -exec rm -rf {} +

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
