libckx_a_SOURCES += \
	src/upkeep/audit.c \
	src/upkeep/audit.h \
	src/upkeep/check.c \
	src/upkeep/check.h \
	src/upkeep/check_aliases.c \
	src/upkeep/check_aliases.h \
	src/upkeep/check_record.c \
	src/upkeep/check_record.h \
	src/upkeep/doctor.c \
	src/upkeep/doctor.h \
	src/upkeep/gc.c \
	src/upkeep/gc.h \
	src/upkeep/leftovers.c \
	src/upkeep/leftovers.h
