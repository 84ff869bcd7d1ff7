libckx_a_SOURCES += \
	src/machine/checkup.c \
	src/machine/checkup.h \
	src/machine/conda.c \
	src/machine/conda.h \
	src/machine/device.c \
	src/machine/device.h \
	src/machine/device_format.h \
	src/machine/dpkg.c \
	src/machine/dpkg.h \
	src/machine/governor.c \
	src/machine/governor.h \
	src/machine/installed.c \
	src/machine/installed.h \
	src/machine/libraries.c \
	src/machine/libraries.h \
	src/machine/machine.c \
	src/machine/machine.h \
	src/machine/noise.c \
	src/machine/noise.h \
	src/machine/owners.c \
	src/machine/owners.h \
	src/machine/pip.c \
	src/machine/pip.h \
	src/machine/software.c \
	src/machine/software.h
