/* What the parts of the bundle's code share. */
#pragma once

#include "run/replay/bundle.h"

Bundle *bundle_new(const cJSON *plan, const char *directory);
const char *bundle_directory(const Bundle *bundle);
Plan *bundle_plan(const Bundle *bundle, GError **err);
cJSON *bundle_group(const Bundle *bundle, const char *group);
/* `sum` is the file's SHA-256. */
void bundle_add_file(Bundle *bundle, const char *group, const char *name, const char *path,
                     const char *sum);
/* A folder that lasts as long as the bundle. */
const char *bundle_scratch(Bundle *bundle, GError **err);
/* Makes these bytes one of the contents that are at hand, and returns their SHA-256. */
char *bundle_make_content(Bundle *bundle, const GString *content, GError **err);
/* The file goes to runs and to targets, but not into a record. */
void bundle_withhold(Bundle *bundle, const char *group, const char *name);
bool bundle_withholds(const Bundle *bundle, const char *group, const char *name);
void bundle_tell_of_withheld(const Bundle *bundle);
/* Where the content with this hash is, or NULL. It is not checked. */
char *bundle_content(const Bundle *bundle, const char *sum);
/* Adds {name: {sha256, large, withheld}} for each file whose content is not at hand. */
void bundle_add_lacking(const Bundle *bundle, cJSON *lacking);

/* Puts an input where a run will find it: as a copy, or as a link if it is large data. */
bool lay_file(const char *source, const char *target, GError **err);

typedef struct {
    Bundle *bundle;
    const Store *store;
    Session *session; /* NULL if there is only a plan */
} Gathering;

/* As hash_file, but a session hashes each file once. */
char *gathering_hash(const Gathering *gathering, const char *path, GError **err);
/* Adds the groups `included` and `named`. `meta` is the program's, if there is one. */
bool gather_inputs(const Gathering *gathering, const GPtrArray *variants, const cJSON *meta,
                   GError **err);
/* Whether a word of a command is a file of the system or of a run, rather than the user's. */
bool is_ambient_path(const char *path);
/* Whether the setting's value is read as a shell would read it. */
bool setting_is_shell_text(const char *key);
/* The bare names that a command line is sure to start, shell built-ins among them. */
GStrv started_programs(const char *command);
