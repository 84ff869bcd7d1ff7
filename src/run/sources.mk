libckx_a_SOURCES += \
	src/run/builds.c \
	src/run/collect.c \
	src/run/collect.h \
	src/run/datasets.c \
	src/run/datasets.h \
	src/run/measure.c \
	src/run/measure.h \
	src/run/once.c \
	src/run/pipeline.c \
	src/run/pipeline.h \
	src/run/progress.c \
	src/run/progress.h \
	src/run/provenance.c \
	src/run/provenance.h \
	src/run/rounds.c \
	src/run/rounds.h \
	src/run/same_output.c \
	src/run/same_output.h \
	src/run/session.c \
	src/run/session.h \
	src/run/tracing.c \
	src/run/tracing.h \
	src/run/workload.c
