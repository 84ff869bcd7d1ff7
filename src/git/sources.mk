ckx_git_SOURCES = \
	src/git/actions.c \
	src/git/actions.h \
	src/git/changes.c \
	src/git/changes.h \
	src/git/cleaning.c \
	src/git/cleaning.h \
	src/git/clone.c \
	src/git/clone.h \
	src/git/commit.c \
	src/git/commit.h \
	src/git/history.c \
	src/git/history.h \
	src/git/incoming.c \
	src/git/incoming.h \
	src/git/layout.c \
	src/git/layout.h \
	src/git/levels.c \
	src/git/levels.h \
	src/git/library.c \
	src/git/library.h \
	src/git/lineage.c \
	src/git/lineage.h \
	src/git/main.c \
	src/git/project.c \
	src/git/project.h \
	src/git/rebase.c \
	src/git/rebase.h \
	src/git/revisions.c \
	src/git/revisions.h \
	src/git/snapshot.c \
	src/git/snapshot.h \
	src/git/snapshot_files.c \
	src/git/snapshot_files.h \
	src/git/sparse.c \
	src/git/sparse.h \
	src/git/transport.c \
	src/git/transport.h \
	src/git/worktree.c \
	src/git/worktree.h
ckx_git_CPPFLAGS = $(AM_CPPFLAGS) $(GIT_CFLAGS)
ckx_git_LDADD = $(LDADD) $(GIT_LIBS)
