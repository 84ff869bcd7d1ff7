libckx_a_SOURCES += \
	src/build/build.c \
	src/build/build.h \
	src/build/inputs.c \
	src/build/inputs.h \
	src/build/program.c \
	src/build/program.h \
	src/build/scaffold.c \
	src/build/scaffold.h \
	src/build/sources.c \
	src/build/sources.h
