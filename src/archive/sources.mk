ckx_archive_SOURCES = \
	src/archive/export.c \
	src/archive/export.h \
	src/archive/filtering.c \
	src/archive/filtering.h \
	src/archive/import.c \
	src/archive/import.h \
	src/archive/main.c \
	src/archive/manifest.c \
	src/archive/manifest.h \
	src/archive/member.c \
	src/archive/member.h \
	src/archive/merge.c \
	src/archive/merge.h \
	src/archive/repeats.c \
	src/archive/repeats.h \
	src/archive/zip_directory.c \
	src/archive/zip_directory.h \
	src/archive/zip_read.c \
	src/archive/zip_read.h \
	src/archive/zip_write.c \
	src/archive/zip_write.h
ckx_archive_CPPFLAGS = $(AM_CPPFLAGS) $(ARCHIVE_CFLAGS)
ckx_archive_LDADD = $(LDADD) $(ARCHIVE_LIBS)
