libckx_a_SOURCES += \
	src/record/checksums.c \
	src/record/checksums.h \
	src/record/experiment.c \
	src/record/experiment.h \
	src/record/inputs_files.c \
	src/record/inputs_files.h \
	src/record/intact.c \
	src/record/intact.h \
	src/record/journal.c \
	src/record/journal.h \
	src/record/kept.c \
	src/record/kept.h \
	src/record/origin.c \
	src/record/origin.h \
	src/record/point_files.c \
	src/record/point_files.h \
	src/record/recording.c \
	src/record/recording.h \
	src/record/recording_draft.c \
	src/record/recording_draft.h \
	src/record/renumber.c \
	src/record/renumber.h \
	src/record/traced_runs.c \
	src/record/traced_runs.h \
	src/record/traces.c \
	src/record/traces.h
