/* What ckx asks of its helper ckx-git, and the answers: see base/helper.h. */
#pragma once

#include "base/fields.h"

/* A level of `rev`. Its tree is a snapshot, with any submodules and uncommitted changes. */
typedef struct {
    char *name, *commit, *subject;
    bool dirty;
    char *tree;
} Revision;
DECLARE_STRUCT(Revision, revision)

/* A plan's `revisions`. */
typedef struct {
    char *folder;      /* the caller's, from the project's top */
    GPtrArray *levels; /* of Revision */
    cJSON *untracked;  /* {path: SHA-256} of a dirty level's files that a record only names */
} Revisions;
DECLARE_STRUCT(Revisions, revisions)

/* Callers build it on the stack, from what they own. */
typedef struct {
    const char *project; /* the top folder of the user's project */
    const char *folder;  /* inside it */
    GPtrArray *names;    /* of levels, as the user wrote them */
    GPtrArray *levels;   /* these two as in Revisions */
    const cJSON *untracked;
    const Revision *level;
    GPtrArray *projects;                /* top folders that may have the revisions */
    GPtrArray *objects;                 /* the folders that hold the snapshots */
    GPtrArray *pieces;                  /* files that together are a recorded pack */
    const char *withheld, *withheld_to; /* a pack of the private files */
    const cJSON *supplied;              /* {path in the project: a copy of that private file} */
    const char *unpack_to, *to;
    double limit; /* in bytes */
} RevisionRequest;
DECLARE_STRUCT(RevisionRequest, revision_request)

/* An empty list may be NULL. */
typedef struct {
    GPtrArray *levels;
    cJSON *untracked;
    cJSON *names; /* {as given: [the names of its levels]} */
    GPtrArray *objects;
    GPtrArray *absent, *withheld, *tracked; /* paths */
    gint64 bytes;
    bool sifted, aside;
    cJSON *keys; /* {path: SHA-256} of the files that only their content shows to be private */
} RevisionAnswer;
DECLARE_STRUCT(RevisionAnswer, revision_answer)

/*
 * Action     Reads                                                     Answers with
 * resolve    project, names, folder                                    levels, untracked, names
 * locate     levels, untracked, projects, pieces, withheld, unpack_to  objects
 * check_out  level, untracked, objects, to                             absent
 * pack       levels, untracked, objects, limit, to, withheld_to        bytes, withheld
 * sift       levels, untracked, pieces, unpack_to, to                  sifted, withheld, keys
 * tracked    project, folder (of a repo)                               tracked: the user's files
 * changed    project, level                                            tracked: those changed since
 * order      project, names                                            levels
 * between    project, names                                            levels, aside
 *
 * With a folder, `resolve` takes only its files, as the top of each snapshot. `between` is `aside`
 * if the first name is no first parent of the second. `pack` writes nothing past the limit. `sift`
 * writes the pack without its private files, if any.
 */
RevisionAnswer *git_ask_revisions(const char *action, const RevisionRequest *request, GError **err);

/* A recording's note of the project that it was made in. */
typedef struct {
    char *commit;
    Maybe dirty;
    char *unknown; /* why it could not be told */
} ProjectState;
DECLARE_STRUCT(ProjectState, project_state)

/* With a folder, only what is in it can be dirty, and untracked files count. */
ProjectState *git_describe(const char *project, const char *folder, GError **err);

/* For clone, status, commit, pull and push. The keys are those of the commands' flags. */
typedef struct {
    const char *repo, *url, *branch, *path, *message;
    bool trust, fetch;
} RepoRequest;
DECLARE_STRUCT(RepoRequest, repo_request)

typedef enum { CHANGE_ADDED, CHANGE_CHANGED, CHANGE_REMOVED } ChangeState;
extern const char *const change_state_names[];

typedef struct {
    char *name; /* of an entry, or of a file outside any */
    ChangeState state;
} Change;
DECLARE_STRUCT(Change, change)

/* What an action has nothing to say of is NULL, unknown or -1, and is left out. */
typedef struct {
    GPtrArray *pulled; /* of Change */
    int rebased;
    bool trust_withdrawn;
    GPtrArray *changes;                /* of Change */
    cJSON *left_out;                   /* {name: why} */
    GPtrArray *with_secrets, *cleaned; /* the user's files that hold one, and entries that did */
    char *originals;                   /* the folder with the cleaned files as they were */
    Maybe committed;
    char *repo, *path, *url, *branch, *commit;
    int ahead, behind;
    bool trusted;
    int pushed;
} RepoState;
DECLARE_STRUCT(RepoState, repo_state)

RepoState *git_ask_repo(const char *action, const RepoRequest *request, GError **err);
