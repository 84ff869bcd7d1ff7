libckx_a_SOURCES += \
	src/observe/calls.h \
	src/observe/executable.c \
	src/observe/executable.h \
	src/observe/log.c \
	src/observe/log.h \
	src/observe/start.c \
	src/observe/start.h \
	src/observe/strings.h

# These two run in other people's processes, so they are never sanitized.
pkglibexec_PROGRAMS += ckx-observe libckx-observe.so
ckx_observe_SOURCES = src/observe/main.c
ckx_observe_CFLAGS = $(PLAIN_CFLAGS)
ckx_observe_LDADD =

libckx_observe_so_SOURCES = \
	src/observe/executable.c \
	src/observe/intercept.c \
	src/observe/log.c \
	src/observe/process.c \
	src/observe/process.h \
	src/observe/start.c
libckx_observe_so_CFLAGS = $(PLAIN_CFLAGS) -fPIC -fvisibility=hidden -fno-builtin
# Each segment of a library costs every start a mapping and a page fault.
libckx_observe_so_LDFLAGS = -shared -nostartfiles -Wl,-z,noseparate-code,-z,norelro
libckx_observe_so_LDADD =
