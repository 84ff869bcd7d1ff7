libckx_a_SOURCES += \
	src/store/alias.c \
	src/store/alias.h \
	src/store/archive_protocol.c \
	src/store/archive_protocol.h \
	src/store/batch.c \
	src/store/batch.h \
	src/store/cid.c \
	src/store/cid.h \
	src/store/edit.c \
	src/store/edit.h \
	src/store/entry.c \
	src/store/entry.h \
	src/store/git_protocol.c \
	src/store/git_protocol.h \
	src/store/git_tree.c \
	src/store/git_tree.h \
	src/store/lookup.c \
	src/store/lookup.h \
	src/store/move.c \
	src/store/move.h \
	src/store/place.c \
	src/store/place.h \
	src/store/repo.c \
	src/store/repo.h \
	src/store/utf16.c \
	src/store/utf16.h
