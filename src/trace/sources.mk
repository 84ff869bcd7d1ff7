libckx_a_SOURCES += \
	src/cltrace/format.h \
	src/trace/call.c \
	src/trace/call.h \
	src/trace/dvdt.c \
	src/trace/dvdt.h \
	src/trace/dvdt_call.c \
	src/trace/dvdt_call.h \
	src/trace/dvdt_read.c \
	src/trace/dvdt_read.h \
	src/trace/dvdt_schema.c \
	src/trace/dvdt_schema.h \
	src/trace/file.c \
	src/trace/file.h \
	src/trace/json_out.c \
	src/trace/json_out.h \
	src/trace/stream.c \
	src/trace/stream.h \
	src/trace/texts.c \
	src/trace/texts.h \
	src/trace/timeline.c \
	src/trace/timeline.h \
	src/trace/totals.c \
	src/trace/totals.h \
	src/trace/trace.c \
	src/trace/trace.h \
	src/trace/trim.c
