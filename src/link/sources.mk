libckx_a_SOURCES += \
	src/link/arguments.c \
	src/link/arguments.h \
	src/link/image.c \
	src/link/image.h \
	src/link/kept.c \
	src/link/kept.h \
	src/link/relink.c \
	src/link/relink.h \
	src/link/relinked.c \
	src/link/relinked.h \
	src/link/script.c \
	src/link/script.h
ckx_link_SOURCES = src/link/main.c

linkersdir = $(pkglibexecdir)/linkers
linkers_SCRIPTS = linkers/ld linkers/ld.bfd linkers/ld.lld
CLEANFILES = $(linkers_SCRIPTS)
$(linkers_SCRIPTS): $(srcdir)/src/link/ld.sh
	$(AM_V_GEN)$(MKDIR_P) linkers && $(INSTALL_SCRIPT) $(srcdir)/src/link/ld.sh $@
