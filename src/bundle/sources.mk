libckx_a_SOURCES += \
	src/bundle/adapt.c \
	src/bundle/adapt.h \
	src/bundle/availability.c \
	src/bundle/availability.h \
	src/bundle/bundle.c \
	src/bundle/bundle.h \
	src/bundle/checkout.c \
	src/bundle/checkout.h \
	src/bundle/concealed.c \
	src/bundle/concealed.h \
	src/bundle/contents.h \
	src/bundle/gather.c \
	src/bundle/gather.h \
	src/bundle/inputs.c \
	src/bundle/inputs.h \
	src/bundle/layout.c \
	src/bundle/layout.h \
	src/bundle/outputs.c \
	src/bundle/outputs.h \
	src/bundle/revision_files.c \
	src/bundle/revision_files.h \
	src/bundle/revision_levels.c \
	src/bundle/revision_levels.h \
	src/bundle/revision_objects.h \
	src/bundle/revisions.h
