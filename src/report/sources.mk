libckx_a_SOURCES += \
	src/report/brief.c \
	src/report/brief.h \
	src/report/chart/canvas.c \
	src/report/chart/canvas.h \
	src/report/chart/chart.c \
	src/report/chart/chart.h \
	src/report/chart/flame.c \
	src/report/chart/flame.h \
	src/report/chart/lines.c \
	src/report/chart/lines.h \
	src/report/chart/rows.c \
	src/report/chart/rows.h \
	src/report/chart/ruler.c \
	src/report/chart/ruler.h \
	src/report/chart/svg.c \
	src/report/chart/svg.h \
	src/report/compose.c \
	src/report/compose.h \
	src/report/composer.c \
	src/report/composer.h \
	src/report/document.c \
	src/report/document.h \
	src/report/export.c \
	src/report/export.h \
	src/report/flaws.c \
	src/report/flaws.h \
	src/report/grid.c \
	src/report/grid.h \
	src/report/history.c \
	src/report/history.h \
	src/report/history_words.c \
	src/report/history_words.h \
	src/report/labels.c \
	src/report/labels.h \
	src/report/names.c \
	src/report/names.h \
	src/report/paper_table.c \
	src/report/paper_table.h \
	src/report/quantity.c \
	src/report/quantity.h \
	src/report/relabel.c \
	src/report/relabel.h \
	src/report/sections/against.c \
	src/report/sections/against.h \
	src/report/sections/answers.c \
	src/report/sections/answers.h \
	src/report/sections/claims.c \
	src/report/sections/claims.h \
	src/report/sections/comparisons.c \
	src/report/sections/comparisons.h \
	src/report/sections/conclusions.c \
	src/report/sections/conclusions.h \
	src/report/sections/context.c \
	src/report/sections/context.h \
	src/report/sections/curves.c \
	src/report/sections/curves.h \
	src/report/sections/digest.c \
	src/report/sections/digest.h \
	src/report/sections/distributions.c \
	src/report/sections/distributions.h \
	src/report/sections/explanation.c \
	src/report/sections/explanation.h \
	src/report/sections/headline.c \
	src/report/sections/headline.h \
	src/report/sections/means.c \
	src/report/sections/means.h \
	src/report/sections/method.c \
	src/report/sections/method.h \
	src/report/sections/metrics.c \
	src/report/sections/metrics.h \
	src/report/sections/parts.c \
	src/report/sections/parts.h \
	src/report/sections/preface.c \
	src/report/sections/preface.h \
	src/report/sections/profile.c \
	src/report/sections/profile.h \
	src/report/sections/ratio_chart.c \
	src/report/sections/ratio_chart.h \
	src/report/sections/replay.c \
	src/report/sections/replay.h \
	src/report/sections/restore.c \
	src/report/sections/restore.h \
	src/report/sections/search.c \
	src/report/sections/search.h \
	src/report/sections/study.c \
	src/report/sections/study.h \
	src/report/sections/suite.c \
	src/report/sections/suite.h \
	src/report/sections/trends.c \
	src/report/sections/trends.h \
	src/report/sections/verdicts.c \
	src/report/sections/verdicts.h \
	src/report/sections/warnings.c \
	src/report/sections/warnings.h \
	src/report/writers/html.c \
	src/report/writers/html.h \
	src/report/writers/markdown.c \
	src/report/writers/markdown.h \
	src/report/writers/pdf.c \
	src/report/writers/pdf.h \
	src/report/writers/terminal.c \
	src/report/writers/terminal.h \
	src/report/writers/tex.c \
	src/report/writers/tex.h \
	src/report/writers/tex_text.c \
	src/report/writers/tex_text.h

# A report carries its style and script, so they are compiled in.
dist_noinst_DATA = src/report/writers/report.css src/report/writers/report.js
nodist_libckx_a_SOURCES = report_assets.c
MOSTLYCLEANFILES = report_assets.c
report_assets.c: $(dist_noinst_DATA)
	$(AM_V_GEN)for kind in css js; do \
		echo "const unsigned char report_$$kind[] = {"; \
		od -An -v -tu1 "$(srcdir)/src/report/writers/report.$$kind" | sed 's/[0-9][0-9]*/&,/g'; \
		echo '0};'; \
	done > $@.new && mv $@.new $@
