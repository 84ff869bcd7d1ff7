libckx_a_SOURCES += \
	src/env/checkup.c \
	src/env/checkup.h \
	src/env/dataset.c \
	src/env/dataset.h \
	src/env/deps.c \
	src/env/detect.c \
	src/env/detect.h \
	src/env/device.c \
	src/env/device.h \
	src/env/env.c \
	src/env/env.h \
	src/env/governor.c \
	src/env/governor.h \
	src/env/install.c \
	src/env/install.h \
	src/env/machine.c \
	src/env/machine.h \
	src/env/need.c \
	src/env/need.h \
	src/env/noise.c \
	src/env/resolve.c \
	src/env/resolve.h \
	src/env/software.c \
	src/env/software.h
