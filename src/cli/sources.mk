ckx_SOURCES = \
	src/cli/bisect.c \
	src/cli/ck_options.c \
	src/cli/ck_options.h \
	src/cli/cmd_benchmark.c \
	src/cli/cmd_doctor.c \
	src/cli/cmd_env.c \
	src/cli/cmd_git.c \
	src/cli/cmd_import.c \
	src/cli/cmd_replay.c \
	src/cli/cmd_report.c \
	src/cli/cmd_results.c \
	src/cli/cmd_resume.c \
	src/cli/cmd_run.c \
	src/cli/cmd_share.c \
	src/cli/cmd_store.c \
	src/cli/cmd_targets.c \
	src/cli/cmd_trace.c \
	src/cli/cmd_upkeep.c \
	src/cli/cmd_use_env.c \
	src/cli/command.h \
	src/cli/commands.c \
	src/cli/complete.c \
	src/cli/help.c \
	src/cli/invocation.c \
	src/cli/last_compile.c \
	src/cli/last_compile.h \
	src/cli/main.c \
	src/cli/manual.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/parse.c \
	src/cli/planning.c \
	src/cli/planning.h \
	src/cli/removal.c \
	src/cli/targets.h
ckx_LDADD = libckx.a $(CKX_LIBS) -lm
