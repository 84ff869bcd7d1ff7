libckx_a_SOURCES += \
	src/machine/checkup.c \
	src/machine/checkup.h \
	src/machine/device.c \
	src/machine/device.h \
	src/machine/device_format.h \
	src/machine/governor.c \
	src/machine/governor.h \
	src/machine/machine.c \
	src/machine/machine.h \
	src/machine/noise.c \
	src/machine/noise.h \
	src/machine/software.c \
	src/machine/software.h
