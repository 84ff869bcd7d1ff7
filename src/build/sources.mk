libckx_a_SOURCES += \
	src/build/borrowed.c \
	src/build/borrowed.h \
	src/build/build.c \
	src/build/build.h \
	src/build/cache_key.c \
	src/build/cache_key.h \
	src/build/inputs.c \
	src/build/inputs.h \
	src/build/marks.c \
	src/build/marks.h \
	src/build/os_limits.c \
	src/build/os_limits.h \
	src/build/program.c \
	src/build/program.h \
	src/build/requirement.c \
	src/build/requirement.h \
	src/build/scaffold.c \
	src/build/scaffold.h \
	src/build/script.c \
	src/build/script.h \
	src/build/sources.c \
	src/build/sources.h \
	src/build/support.c \
	src/build/support.h
