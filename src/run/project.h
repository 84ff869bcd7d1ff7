/* The user's project: its git working tree, or else the folder that ckx was called in. */
#pragma once

#include "run/session.h"

/* Files that show their folder to be written by a build system. */
#define BUILD_TREE_MARKERS WORDS("CMakeCache.txt", "build.ninja", "config.status")

typedef struct Project Project;

typedef enum {
    PLACE_PROJECT,
    PLACE_OUTSIDE,
    PLACE_OF_CKX, /* its builds, packages and entries, which the record has in other ways */
} PlaceKind;

typedef struct {
    PlaceKind kind;
    char *path;     /* where it is, or for a replay's copy where it first was */
    char *name;     /* in the project, from the caller's folder; or as the bundle has it */
    bool in_bundle; /* with its content, or else `is_named` may be set */
    bool is_named;
} Place;

void place_clear(Place *place);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

/* `bundle` is what the record has so far. */
Project *project_new(const Session *session, const Bundle *bundle);
void project_free(Project *project);

Place project_locate(const Project *project, const char *path, const char *real_path);
/* Whether this folder is the project's top, or above it. */
bool project_lies_in(const Project *project, const char *dir);
bool project_tracks(Project *project, const char *real_path);
/* Whether a folder that holds it, below the top, has one of these files. */
bool project_folder_has(const Project *project, const char *path, const char *const *markers);
/* Its name from the top, if it is a tracked or built file of the working tree that the revision has
 * otherwise. */
char *project_differs_from_revision(Project *project, const Workload *workload,
                                    const char *real_path, bool is_built);
