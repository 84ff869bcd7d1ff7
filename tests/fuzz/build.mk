# Builds every harness into one libFuzzer program. `run` calls this in the build folder.
CC = clang
OPTIMISE = -O1
SANITIZE = -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
LIBRARIES = glib-2.0 libcjson libarchive yajl zlib

ENGINE = packages/lib-caffe
# Programs of their own, and parts that no harness calls.
APART = src/launch/% src/probe/opencl/devices/% src/probe/opencl/tracer/% src/archive/main.c src/link/main.c \
	src/observe/main.c src/observe/intercept.c src/observe/process.c src/git/% \
	src/import/chrome/reader/main.c src/probe/cpu/timer/% src/probe/cpu/profiler/% src/report/pdf/%
sources = $(filter-out $(APART),$(shell cd $(TOP) && find $(1) -name '*.c' | sort))
TOOL := $(call sources,src tests/fuzz) $(addprefix src/probe/cpu/profiler/,names.c perf_map.c)
READERS := $(call sources,$(addprefix $(ENGINE)/,base format host layers native net)) \
	$(ENGINE)/blas/absent.c $(ENGINE)/opencl/absent.c programs/training/images.c
OBJECTS = $(TOOL:.c=.o) $(READERS:.c=.o)

FLAGS := -std=c11 -gline-tables-only $(OPTIMISE) $(SANITIZE) -fsanitize=fuzzer-no-link $(EXTRA) \
	-D_GNU_SOURCE -DPACKAGE_VERSION='"0"' -DPKGLIBEXECDIR='""' -DPKGDATADIR='""' \
	$(shell pkg-config --cflags $(LIBRARIES))

ckx-fuzz: $(OBJECTS)
	$(CC) $(SANITIZE) -fsanitize=fuzzer $(EXTRA) $^ $(shell pkg-config --libs $(LIBRARIES)) -liberty -lm -o $@

$(TOOL:.c=.o): INCLUDES = -I$(TOP)/src -I$(TOP)/$(ENGINE)/include -include-pch glib.pch
$(TOOL:.c=.o): glib.pch
# The engine and the tool, which are never linked together elsewhere, have one name in common.
$(READERS:.c=.o): INCLUDES = -I$(TOP)/$(ENGINE) -I$(TOP)/$(ENGINE)/include \
	-Dshape_check=engine_shape_check
src/cli/main.o: INCLUDES += -Dmain=ckx_main

vpath %.c $(TOP)
%.o: %.c
	mkdir -p $(@D)
	$(CC) $(FLAGS) $(INCLUDES) -MMD -MP -c $< -o $@

# Reading GLib's headers is otherwise much of each file's time.
glib.pch:
	echo '#include <glib.h>' > glib-all.h
	$(CC) $(FLAGS) -x c-header glib-all.h -o $@

-include $(OBJECTS:.o=.d)
