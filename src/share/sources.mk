ckx_share_SOURCES = \
	src/share/arrivals.c \
	src/share/arrivals.h \
	src/share/belonging.c \
	src/share/belonging.h \
	src/share/export.c \
	src/share/filtering.c \
	src/share/filtering.h \
	src/share/import.c \
	src/share/main.c \
	src/share/manifest.c \
	src/share/manifest.h \
	src/share/member.c \
	src/share/member.h \
	src/share/request.h \
	src/share/write_behind.c \
	src/share/write_behind.h \
	src/share/zip_directory.c \
	src/share/zip_directory.h \
	src/share/zip_read.c \
	src/share/zip_read.h \
	src/share/zip_write.c \
	src/share/zip_write.h
ckx_share_CPPFLAGS = $(AM_CPPFLAGS) $(SHARE_CFLAGS)
ckx_share_LDADD = $(LDADD) $(SHARE_LIBS)
