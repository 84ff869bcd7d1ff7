libckx_a_SOURCES += \
	src/bundle/adapt.c \
	src/bundle/adapt.h \
	src/bundle/bundle.c \
	src/bundle/bundle.h \
	src/bundle/commands.c \
	src/bundle/commands.h \
	src/bundle/concealed.c \
	src/bundle/concealed.h \
	src/bundle/gather.c \
	src/bundle/gather.h \
	src/bundle/gathering.h \
	src/bundle/inputs.c \
	src/bundle/inputs.h \
	src/bundle/layout.c \
	src/bundle/layout.h \
	src/bundle/moved_prefixes.c \
	src/bundle/moved_prefixes.h \
	src/bundle/reference_outputs.c \
	src/bundle/reference_outputs.h \
	src/bundle/revision_files.c \
	src/bundle/revision_files.h \
	src/bundle/revisions.c \
	src/bundle/revisions.h \
	src/bundle/stored.c \
	src/bundle/stored.h \
	src/bundle/upgrade.c \
	src/bundle/upgrade.h
