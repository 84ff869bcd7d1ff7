libckx_a_SOURCES += \
	src/table/pool.c \
	src/table/pool.h \
	src/table/shards.c \
	src/table/shards.h \
	src/table/stages.c \
	src/table/stages.h \
	src/table/table.c \
	src/table/table.h \
	src/table/timer.c \
	src/table/timer.h
