libckx_a_SOURCES += \
	src/report/chart/canvas.c \
	src/report/chart/canvas.h \
	src/report/chart/chart.c \
	src/report/chart/chart.h \
	src/report/chart/lines.c \
	src/report/chart/lines.h \
	src/report/chart/rows.c \
	src/report/chart/rows.h \
	src/report/chart/ruler.c \
	src/report/chart/ruler.h \
	src/report/export.c \
	src/report/export.h \
	src/report/grid.c \
	src/report/grid.h \
	src/report/page/compose.c \
	src/report/page/compose.h \
	src/report/page/context.c \
	src/report/page/context.h \
	src/report/page/curves.c \
	src/report/page/curves.h \
	src/report/page/document.c \
	src/report/page/document.h \
	src/report/page/draft.c \
	src/report/page/draft.h \
	src/report/page/finding.c \
	src/report/page/finding.h \
	src/report/page/html.c \
	src/report/page/html.h \
	src/report/page/markdown.c \
	src/report/page/markdown.h \
	src/report/page/means.c \
	src/report/page/means.h \
	src/report/page/names.c \
	src/report/page/names.h \
	src/report/page/parts.c \
	src/report/page/parts.h \
	src/report/page/ratios.c \
	src/report/page/ratios.h \
	src/report/page/replay.c \
	src/report/page/replay.h \
	src/report/page/search.c \
	src/report/page/search.h \
	src/report/page/trends.c \
	src/report/page/trends.h \
	src/report/phrases.c \
	src/report/phrases.h \
	src/report/quantity.c \
	src/report/quantity.h \
	src/report/replay_phrases.c \
	src/report/replay_phrases.h \
	src/report/search_phrases.c \
	src/report/search_phrases.h \
	src/report/terminal.c \
	src/report/terminal.h \
	src/report/terminal_compare.c \
	src/report/terminal_compare.h \
	src/report/terminal_page.c \
	src/report/terminal_page.h \
	src/report/terminal_replay.c \
	src/report/terminal_replay.h \
	src/report/terminal_search.c \
	src/report/terminal_search.h \
	src/report/terminal_study.c \
	src/report/terminal_study.h \
	src/report/terminal_trends.c \
	src/report/terminal_trends.h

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
