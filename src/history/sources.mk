libckx_a_SOURCES += \
	src/history/confirm.c \
	src/history/confirm.h \
	src/history/confirmations.c \
	src/history/confirmations.h \
	src/history/history.c \
	src/history/history.h \
	src/history/observations.c \
	src/history/observations.h \
	src/history/order.c \
	src/history/order.h \
	src/history/series.c \
	src/history/series.h \
	src/history/stretches.c \
	src/history/stretches.h \
	src/history/trial.c \
	src/history/trial.h
