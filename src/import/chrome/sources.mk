libckx_a_SOURCES += \
	src/import/chrome/events.c \
	src/import/chrome/events.h \
	src/import/chrome/files.c \
	src/import/chrome/files.h \
	src/import/chrome/format.h

pkglibexec_PROGRAMS += ckx-chrome
ckx_chrome_SOURCES = \
	src/import/chrome/reader/convert.c \
	src/import/chrome/reader/convert.h \
	src/import/chrome/reader/main.c \
	src/import/chrome/reader/meaning.c \
	src/import/chrome/reader/meaning.h \
	src/import/chrome/reader/output.c \
	src/import/chrome/reader/output.h \
	src/import/chrome/reader/parse.c \
	src/import/chrome/reader/parse.h \
	src/import/chrome/reader/sorter.c \
	src/import/chrome/reader/sorter.h
ckx_chrome_CPPFLAGS = $(AM_CPPFLAGS) $(CHROME_CFLAGS)
ckx_chrome_LDADD = $(LDADD) $(CHROME_LIBS)
