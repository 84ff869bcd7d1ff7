libckx_a_SOURCES += \
	src/probe/opencl/listing.c \
	src/probe/opencl/listing.h \
	src/probe/opencl/metrics.c \
	src/probe/opencl/metrics.h \
	src/probe/opencl/opencl.c \
	src/probe/opencl/summary.c \
	src/probe/opencl/summary.h \
	src/probe/opencl/trace/call.c \
	src/probe/opencl/trace/call.h \
	src/probe/opencl/trace/dvdt.c \
	src/probe/opencl/trace/dvdt.h \
	src/probe/opencl/trace/dvdt_read.c \
	src/probe/opencl/trace/dvdt_read.h \
	src/probe/opencl/trace/dvdt_schema.c \
	src/probe/opencl/trace/dvdt_schema.h \
	src/probe/opencl/trace/file.c \
	src/probe/opencl/trace/file.h \
	src/probe/opencl/trace/json_out.c \
	src/probe/opencl/trace/json_out.h \
	src/probe/opencl/trace/stream.c \
	src/probe/opencl/trace/stream.h \
	src/probe/opencl/trace/texts.c \
	src/probe/opencl/trace/texts.h \
	src/probe/opencl/trace/timeline.c \
	src/probe/opencl/trace/timeline.h \
	src/probe/opencl/trace/totals.c \
	src/probe/opencl/trace/totals.h \
	src/probe/opencl/trace/trace.c \
	src/probe/opencl/trace/trace.h \
	src/probe/opencl/trace/trim.c \
	src/probe/opencl/trace/trim.h \
	src/probe/probes.c

include src/probe/chrome/sources.mk
include src/probe/opencl/devices/sources.mk
include src/probe/opencl/tracer/sources.mk
