libckx_a_SOURCES += \
	src/stats/blocks.c \
	src/stats/blocks.h \
	src/stats/bootstrap.c \
	src/stats/bootstrap.h \
	src/stats/distribution.c \
	src/stats/distribution.h \
	src/stats/interval.c \
	src/stats/interval.h \
	src/stats/line.c \
	src/stats/line.h \
	src/stats/places.h \
	src/stats/rare.c \
	src/stats/rare.h \
	src/stats/steps.c \
	src/stats/steps.h \
	src/stats/stretches.c \
	src/stats/stretches.h \
	src/stats/verdict.c \
	src/stats/verdict.h \
	src/stats/wander.c \
	src/stats/wander.h \
	src/stats/wandering_noise.c \
	src/stats/wandering_noise.h
