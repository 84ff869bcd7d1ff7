libckx_a_SOURCES += \
	src/probe/chrome/chrome.c \
	src/probe/chrome/summary.c \
	src/probe/chrome/summary.h \
	src/probe/chrome/timeline.c \
	src/probe/chrome/timeline.h \
	src/probe/chrome/totals.c \
	src/probe/chrome/totals.h
