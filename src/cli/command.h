/*
 * A command and its options, as rows of tables that yield parsing, --help, the man pages and
 * completion. The table of commands is in cli/commands.c.
 */
#pragma once

#include "plan/keys.h"
#include "store/entry.h"

typedef struct {
    const char *title;
    const Option *options; /* ends with {0}; may be NULL */
    KeyGroups keys;        /* these plan keys are options too, and come first */
} OptionGroup;

typedef struct Invocation Invocation;

typedef struct {
    const char *name, *operands, *summary;
    const char *description, *example;
    int fewest_operands, most_operands; /* -1: any number */
    const char *modules; /* whose entries it takes, the usual one first; NULL: any; "": none */
    bool executes;       /* starts other programs, and takes words after -- */
    const OptionGroup *const *groups; /* ends with NULL */
    bool (*run)(Invocation *call, GError **err);
} Command;

/* An empty name is what a script's unset variable leaves, and must not stand for everything. */
typedef struct {
    bool changes;                     /* the command removes or changes the entries that it names */
    const char *only_with, *not_with; /* options */
    bool first_only;                  /* what a destination leaves out stays the same */
    bool bare_is_module;              /* a word with no colon is MODULE, and not a name */
    bool tags_choose;
} NameGuard;

typedef struct {
    const Command *command;
    const char *heading; /* of the part of the table that starts here */
    const char *usual;   /* of a command with many options, those that its help opens with */
    NameGuard guard;
} CommandRow;

struct Invocation {
    const Command *command;
    GPtrArray *operands;
    cJSON *options; /* as in CK, the command line becomes one dictionary; see options_of */
    char *rest;     /* the words after --, quoted */
    /* The options that many commands take. */
    bool json, quiet, help, trust, force, dry_run, bisect;
    Store *store;

    cJSON *result; /* printed with --out=json, and after it what set_result was given */
    GString *text; /* printed otherwise */
    bool printed;  /* the command wrote its own output */

    const StructType *result_type;
    void *typed_result;
    GPtrArray *held; /* what options_of has returned */
};

#define OPTIONS(...) ((const Option[]){__VA_ARGS__, {0}})
#define GROUPS(...) ((const OptionGroup *const[]){__VA_ARGS__, NULL})

typedef struct {
    char *repo_uoa, *module_uoa, *data_uoa;
} CidArgs;

/* Every command that takes entries has the first of these, and all have the second. */
extern const OptionGroup cid_options, common_options;

/* A list of const OptionGroup, with those two. */
GPtrArray *command_groups(const Command *command);
/* Lists of const Option. */
GPtrArray *group_options(const OptionGroup *group);
GPtrArray *command_options(const Command *command);
/* NULL if the command has none of that name. */
const Option *command_option(const Command *command, const char *name);
const char *option_argument(const Option *option);
/* "--name=ARGUMENT" */
char *option_usage(const Option *option);
/* With its default, if it has one. */
char *option_help(const Option *option);

/*
 * The struct that the group's OPTION() rows fill, which lasts as long as the call. An option that
 * was not given is false, NULL, NaN or 0, and a GStrv is empty. Plan keys are read by plan_read.
 */
const void *options_of(const Invocation *call, const OptionGroup *group);
/* Takes the struct, which is printed after the command returns, and so must own all it holds. */
void set_result(Invocation *call, const StructType *type, void *object);
/* What set_result was given, if it is of this type; else NULL. */
const void *result_of(const Invocation *call, const StructType *type);
/* Moves the members of `found` into the result, and frees it. */
void take_result(Invocation *call, cJSON *found);
void say(Invocation *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
Cid *operand_cid(const Invocation *call, guint index, GError **err);
/* NULL if there is none. */
const char *first_operand(const Invocation *call);
/* The entry of this module that the first operand names. */
Entry *operand_in(const Invocation *call, const char *module, GError **err);
/* For a command whose operand may be an experiment or something else. */
bool names_experiment(const Invocation *call);
/* Puts in the result a repo that a helper has added since the store was opened. */
bool identify_new_repo(Invocation *call, const char *name, GError **err);
/* Lists what is about to go, and asks unless --force was given. */
bool confirm_removal(const Invocation *call, const GPtrArray *names, GError **err);
