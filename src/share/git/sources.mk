ckx_git_SOURCES = \
	src/share/git/actions.c \
	src/share/git/changes.c \
	src/share/git/changes.h \
	src/share/git/cleaning.c \
	src/share/git/cleaning.h \
	src/share/git/clone.c \
	src/share/git/clone.h \
	src/share/git/commit.c \
	src/share/git/history.c \
	src/share/git/history.h \
	src/share/git/incoming.c \
	src/share/git/incoming.h \
	src/share/git/layout.c \
	src/share/git/layout.h \
	src/share/git/levels.c \
	src/share/git/library.c \
	src/share/git/library.h \
	src/share/git/main.c \
	src/share/git/rebase.c \
	src/share/git/rebase.h \
	src/share/git/request.h \
	src/share/git/revisions.c \
	src/share/git/snapshot.c \
	src/share/git/snapshot.h \
	src/share/git/snapshot_files.c \
	src/share/git/sparse.c \
	src/share/git/sparse.h \
	src/share/git/tracked.c \
	src/share/git/transport.c \
	src/share/git/transport.h \
	src/share/git/worktree.c \
	src/share/git/worktree.h
ckx_git_CPPFLAGS = $(AM_CPPFLAGS) $(GIT_CFLAGS)
ckx_git_LDADD = $(LDADD) $(GIT_LIBS)
