libckx_a_SOURCES += \
	src/ck/describe.c \
	src/ck/describe.h \
	src/ck/flat.c \
	src/ck/flat.h \
	src/ck/points.c \
	src/ck/points.h
