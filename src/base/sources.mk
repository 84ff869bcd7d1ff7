libckx_a_SOURCES += \
	src/base/error.c \
	src/base/error.h \
	src/base/fs.c \
	src/base/fs.h \
	src/base/fs_draft.c \
	src/base/fs_tree.c \
	src/base/hash.c \
	src/base/hash.h \
	src/base/interrupt.c \
	src/base/interrupt.h \
	src/base/json.c \
	src/base/json.h \
	src/base/json_parse.c \
	src/base/json_print.c \
	src/base/launcher.c \
	src/base/launcher.h \
	src/base/notice.c \
	src/base/notice.h \
	src/base/paths.c \
	src/base/paths.h \
	src/base/random.h \
	src/base/schema.c \
	src/base/schema.h \
	src/base/shell.c \
	src/base/shell.h \
	src/base/text.c \
	src/base/text.h
