libckx_a_SOURCES += \
	src/analysis/analysis.h \
	src/analysis/breakdown.c \
	src/analysis/compare.c \
	src/analysis/defaults.c \
	src/analysis/differences.c \
	src/analysis/entrants.c \
	src/analysis/evidence.c \
	src/analysis/evidence.h \
	src/analysis/headline.c \
	src/analysis/pareto.c \
	src/analysis/question.c \
	src/analysis/question.h \
	src/analysis/run_timeline.c \
	src/analysis/scaling.c \
	src/analysis/search.c \
	src/analysis/search.h \
	src/analysis/select.c \
	src/analysis/select.h \
	src/analysis/steps.c \
	src/analysis/study.c \
	src/analysis/study.h \
	src/analysis/summary.c \
	src/analysis/trace_totals.c \
	src/analysis/trace_totals.h \
	src/analysis/trends.c \
	src/analysis/trends.h \
	src/analysis/warnings.c
