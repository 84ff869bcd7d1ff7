libckx_a_SOURCES += \
	src/plan/claims.c \
	src/plan/claims.h \
	src/plan/gates.c \
	src/plan/gates.h \
	src/plan/levels.c \
	src/plan/levels.h \
	src/plan/override.c \
	src/plan/override.h \
	src/plan/plan.c \
	src/plan/plan.h \
	src/plan/schedule.c \
	src/plan/schedule.h \
	src/plan/search.c \
	src/plan/search.h \
	src/plan/size.c \
	src/plan/size.h \
	src/plan/space.c \
	src/plan/space.h \
	src/plan/trends.c \
	src/plan/trends.h \
	src/plan/validate.c \
	src/plan/validate.h \
	src/plan/variant.c \
	src/plan/variant.h
