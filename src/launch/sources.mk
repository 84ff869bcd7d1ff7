# Never sanitized: the launcher's size is the floor of every run's peak memory.
ckx_launch_SOURCES = \
	src/launch/counters.c \
	src/launch/counters.h \
	src/launch/flood.c \
	src/launch/flood.h \
	src/launch/main.c \
	src/launch/memory.c \
	src/launch/memory.h \
	src/launch/protocol.h \
	src/launch/serving.c \
	src/launch/serving.h \
	src/launch/traffic.c \
	src/launch/traffic.h
ckx_launch_CFLAGS = $(PLAIN_CFLAGS) -pthread
ckx_launch_LDADD =
