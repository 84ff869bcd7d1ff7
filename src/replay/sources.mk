libckx_a_SOURCES += \
	src/replay/choose.c \
	src/replay/choose.h \
	src/replay/ck_plan.c \
	src/replay/ck_plan.h \
	src/replay/preview.c \
	src/replay/preview.h \
	src/replay/recorded_software.c \
	src/replay/recorded_software.h \
	src/replay/replay.c \
	src/replay/replay.h
