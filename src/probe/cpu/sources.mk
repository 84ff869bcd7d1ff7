libckx_a_SOURCES += \
	src/probe/cpu/cpu.c \
	src/probe/cpu/export.c \
	src/probe/cpu/export.h \
	src/probe/cpu/means.c \
	src/probe/cpu/means.h \
	src/probe/cpu/protocol.h \
	src/probe/cpu/sampling.c \
	src/probe/cpu/sampling.h \
	src/probe/cpu/summary.c \
	src/probe/cpu/summary.h

pkglibexec_PROGRAMS += ckx-profile libckx-sample.so
ckx_profile_SOURCES = \
	src/probe/cpu/profiler/inlines.c \
	src/probe/cpu/profiler/inlines.h \
	src/probe/cpu/profiler/main.c \
	src/probe/cpu/profiler/module.c \
	src/probe/cpu/profiler/module.h \
	src/probe/cpu/profiler/names.c \
	src/probe/cpu/profiler/names.h \
	src/probe/cpu/profiler/perf_events.c \
	src/probe/cpu/profiler/perf_events.h \
	src/probe/cpu/profiler/perf_map.c \
	src/probe/cpu/profiler/perf_map.h \
	src/probe/cpu/profiler/process.c \
	src/probe/cpu/profiler/process.h \
	src/probe/cpu/profiler/ranges.c \
	src/probe/cpu/profiler/ranges.h \
	src/probe/cpu/profiler/stacks.c \
	src/probe/cpu/profiler/stacks.h \
	src/probe/cpu/profiler/symbols.c \
	src/probe/cpu/profiler/symbols.h \
	src/probe/cpu/profiler/timer.c \
	src/probe/cpu/profiler/timer.h \
	src/probe/cpu/profiler/unwind.c \
	src/probe/cpu/profiler/unwind.h
ckx_profile_CPPFLAGS = $(AM_CPPFLAGS) $(SYMBOLS_CFLAGS)
ckx_profile_LDADD = $(LDADD) $(SYMBOLS_LIBS)

# It runs in other people's processes, so it is never sanitized. Its handler must not bind lazily.
libckx_sample_so_SOURCES = \
	src/probe/cpu/timer/intercept.c \
	src/probe/cpu/timer/ticks.c \
	src/probe/cpu/timer/ticks.h
libckx_sample_so_CFLAGS = $(PLAIN_CFLAGS) -fPIC -pthread
libckx_sample_so_LDFLAGS = -shared -Wl,-z,now
libckx_sample_so_LDADD =
