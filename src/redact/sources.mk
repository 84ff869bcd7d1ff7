libckx_a_SOURCES += \
	src/redact/conceal.c \
	src/redact/conceal.h \
	src/redact/file_set.c \
	src/redact/file_set.h \
	src/redact/filter.c \
	src/redact/filter.h \
	src/redact/filter_struct.c \
	src/redact/filter_struct.h \
	src/redact/identity.c \
	src/redact/identity.h \
	src/redact/known_names.c \
	src/redact/known_names.h \
	src/redact/pieces.c \
	src/redact/pieces.h \
	src/redact/private_files.c \
	src/redact/private_files.h \
	src/redact/replacer.c \
	src/redact/replacer.h \
	src/redact/rewrite.c \
	src/redact/rewrite.h \
	src/redact/roles.c \
	src/redact/roles.h \
	src/redact/secret_filter.c \
	src/redact/secret_filter.h \
	src/redact/tokens.c \
	src/redact/tokens.h
