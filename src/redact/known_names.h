/* The hosts, users, homes and machine ids that records name, as they are found. */
#pragma once

#include "base/fields.h"
#include "redact/tokens.h"

/* One host or user. The caller has several names: the login's, $USER, that of the home folder. */
typedef struct {
    bool is_host;
    const char *stand_in; /* NULL until it is needed */
} Party;

typedef struct {
    const char *text;
    Party *party;
} Name;

typedef struct {
    const char *path, *before_name; /* its stand-in is `before_name` and then the party's */
    Party *party;                   /* NULL: that is all of the stand-in */
} Folder;

/* Each list is in the order of discovery, so that the same records get the same stand-ins. */
typedef struct {
    GPtrArray *parties, *names, *folders;
    GPtrArray *addresses;   /* [USER@]HOST, after ssh:// */
    GPtrArray *directories; /* where ckx was called */
    GPtrArray *ids;
    char *first_recording;
    GStringChunk *texts;    /* of the parties, names and folders */
    GHashTable *index;      /* "KIND TEXT" of all those -> its Name, if it is one */
    GHashTable *vocabulary; /* in lower case, the words that records need for other things */
    bool thorough;          /* what may be a name is taken for one */
} KnownNames;

/* Knows this machine's and this user's from the start. */
KnownNames *known_names_new(bool thorough);
void known_names_free(KnownNames *known);
/* Finds home folders in any text, and the rest in what ckx wrote. */
void known_names_learn(KnownNames *known, Text text);
/* A copy that lasts as long as `known`. */
const char *known_names_keep(KnownNames *known, const char *text);
/* Added if it is new. */
Party *known_names_party(KnownNames *known, const char *name, bool is_host);
bool known_names_has_user(const KnownNames *known, const char *name);

typedef enum { NAMES_NOBODY, NAMES_HOST, NAMES_USER, NAMES_AUTHOR } Naming;

/* For each token in turn. *compared starts as NAMES_NOBODY, and is this function's own. */
Naming token_naming(const Token *token, Naming *compared);
bool text_has_fields(Text text);
/* Whether it has the home of anyone but a stand-in. */
bool text_has_home(Text text);
/* anon1, anonhost2 and so on. */
bool name_is_stand_in(const char *name);
/* Such a name tells nothing of its owner, and replacing it everywhere would break programs. */
bool name_is_ordinary(const char *name);

#define SHORTEST_TELLING_NAME 4
