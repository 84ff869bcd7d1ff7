include src/probe/opencl/devices/sources.mk
include src/probe/opencl/trace/sources.mk
include src/probe/opencl/tracer/sources.mk
