libckx_a_SOURCES += \
	src/secret/command.c \
	src/secret/command.h \
	src/secret/concealer.c \
	src/secret/concealer.h \
	src/secret/documents.c \
	src/secret/documents.h \
	src/secret/known.c \
	src/secret/known.h \
	src/secret/logins.c \
	src/secret/logins.h \
	src/secret/names.c \
	src/secret/names.h \
	src/secret/pairs.c \
	src/secret/pairs.h \
	src/secret/passage.h \
	src/secret/reading.c \
	src/secret/reading.h \
	src/secret/scan.c \
	src/secret/scan.h \
	src/secret/secrets.c \
	src/secret/secrets.h \
	src/secret/shapes.c \
	src/secret/shapes.h
