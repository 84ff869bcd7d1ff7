# The tracer is loaded into other people's programs, so it is never sanitized either.
if HAVE_OPENCL_HEADERS
pkglibexec_PROGRAMS += libckx-cltrace.so
endif
libckx_cltrace_so_SOURCES = \
	src/probe/opencl/tracer/api.c \
	src/probe/opencl/tracer/api.h \
	src/probe/opencl/tracer/calls.def \
	src/probe/opencl/tracer/disguise.c \
	src/probe/opencl/tracer/disguise.h \
	src/probe/opencl/tracer/fields.def \
	src/probe/opencl/tracer/file.c \
	src/probe/opencl/tracer/file.h \
	src/probe/opencl/tracer/format.h \
	src/probe/opencl/tracer/intercept.c \
	src/probe/opencl/tracer/notes.c \
	src/probe/opencl/tracer/notes.h \
	src/probe/opencl/tracer/queues.c \
	src/probe/opencl/tracer/queues.h \
	src/probe/opencl/tracer/stream.c \
	src/probe/opencl/tracer/stream.h
libckx_cltrace_so_CFLAGS = $(PLAIN_CFLAGS) -fPIC -pthread
libckx_cltrace_so_LDFLAGS = -shared
libckx_cltrace_so_LDADD =
