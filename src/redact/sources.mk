libckx_a_SOURCES += \
	src/redact/conceal.c \
	src/redact/conceal.h \
	src/redact/fields.c \
	src/redact/fields.h \
	src/redact/filter.c \
	src/redact/filter.h \
	src/redact/identity.c \
	src/redact/identity.h \
	src/redact/replacer.c \
	src/redact/replacer.h \
	src/redact/rewrite.c \
	src/redact/rewrite.h \
	src/redact/roles.c \
	src/redact/roles.h \
	src/redact/secret_filter.c \
	src/redact/secret_filter.h \
	src/redact/swept.c \
	src/redact/swept.h \
	src/redact/whereabouts.c \
	src/redact/whereabouts.h
