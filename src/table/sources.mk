libckx_a_SOURCES += \
	src/table/columns.c \
	src/table/columns.h \
	src/table/description.c \
	src/table/description.h \
	src/table/facts.c \
	src/table/facts.h \
	src/table/header.c \
	src/table/header.h \
	src/table/machine.c \
	src/table/machine.h \
	src/table/metric_names.c \
	src/table/metric_names.h \
	src/table/metrics.c \
	src/table/metrics.h \
	src/table/pool.c \
	src/table/pool.h \
	src/table/run.c \
	src/table/run.h \
	src/table/shards.c \
	src/table/shards.h \
	src/table/stages.c \
	src/table/stages.h \
	src/table/table.c \
	src/table/table.h \
	src/table/timer.c \
	src/table/timer.h
