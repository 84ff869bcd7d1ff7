# Never sanitized: it would report the drivers' leaks.
ckx_clprobe_SOURCES = src/probe/opencl/devices/main.c
ckx_clprobe_CFLAGS = $(PLAIN_CFLAGS)
ckx_clprobe_LDADD =
