libckx_a_SOURCES += \
	src/search/next_stage.c \
	src/search/next_stage.h \
	src/search/product.c \
	src/search/product.h \
	src/search/proposal.c \
	src/search/proposal.h \
	src/search/reduction.c \
	src/search/reduction.h \
	src/search/sampling.c \
	src/search/sampling.h \
	src/search/screen.c \
	src/search/screen.h \
	src/search/search.c \
	src/search/search.h
