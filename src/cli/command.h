/* One table of commands and options yields parsing, --help, the man pages and completion. */
#pragma once

#include "analysis/question.h"
#include "run/session.h"
#include "store/entry.h"

typedef enum {
    OPT_FLAG,
    OPT_TEXT,
    OPT_NUMBER,
    OPT_LIST,  /* repeatable */
    OPT_WORDS, /* comma-separated, and repeatable */
    OPT_PAIRS, /* --name=KEY=VALUE, repeatable */
    OPT_MAP,   /* --name.KEY=VALUE */
    OPT_JSON,  /* a JSON value; handiest from @file.json */
} OptionType;

typedef struct {
    const char *name;
    OptionType type;
    const char *argument; /* a|b|c lists the only values allowed */
    const char *help;
} Option;

typedef struct {
    const char *title;
    const Option *options; /* ends with {0} */
} OptionGroup;

typedef struct Invocation Invocation;

typedef struct {
    const char *name, *operands, *summary;
    const char *description, *example;
    int fewest_operands, most_operands; /* -1: any number */
    const char *modules;                /* whose entries to complete; NULL: all */
    bool executes;                      /* starts other programs, and takes words after -- */
    const OptionGroup *const *groups;   /* ends with NULL */
    bool (*run)(Invocation *call, GError **err);
} Command;

struct Invocation {
    const Command *command;
    GPtrArray *operands;
    cJSON *options; /* as in CK, the command line becomes one dictionary */
    char *rest;     /* the words after --, quoted */
    Store *store;
    bool json;
    cJSON *result; /* printed with --out=json */
    GString *text; /* printed otherwise */
    bool printed;  /* the command wrote its own output */
};

#define OPTIONS(...) ((const Option[]){__VA_ARGS__, {0}})
#define GROUPS(...) ((const OptionGroup *const[]){__VA_ARGS__, NULL})

extern const Command *const commands[]; /* ends with NULL */
extern const OptionGroup common_options;

const Command *command_named(const char *name);
bool fail_no_command(const char *name, GError **err);
/* The title of the part of the table that starts with this command, or NULL. */
const char *heading_before(const Command *command);
/* The command's options and the common ones, in order. */
GPtrArray *command_options(const Command *command);
bool parse_arguments(Invocation *call, char **arguments, GError **err);

/* "--name=ARGUMENT" */
char *option_usage(const Option *option);
bool write_manual(const char *template_path, const char *dir, GError **err);
/* What could follow these words; the last is the one being typed. */
void print_completions(GString *out, char **words);

/* For commands: */
Cid *operand_cid(const Invocation *call, guint index, GError **err);
void say(Invocation *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Moves the members of `found` into the result, and frees it. */
void take_result(Invocation *call, cJSON *found);
/* Adds what the first operand may have meant to an error that says it was not found. */
void explain_not_found(const Invocation *call, GError **err);
/* Puts in the result a repo that a helper has added since the store was opened. */
bool identify_new_repo(Invocation *call, const Cid *cid, GError **err);
/* Lists what is about to go, and asks unless --force was given. */
bool confirm_removal(const Invocation *call, const GPtrArray *names, GError **err);
/* As rm does, once it knows what is meant. */
bool remove_entries(Invocation *call, GPtrArray *doomed, GError **err);

bool bisect_check(const Invocation *call, const cJSON *document, GError **err);
/* The exit status under --bisect. The error, which may be made here, says what it means. */
int bisect_status(const cJSON *result, int status, GError **error);

bool add_repo_from_url(Invocation *call, const Cid *cid, GError **err);
bool add_repo_from_zip(Invocation *call, const Cid *cid, GError **err);

/* The registered envs that have this UID, if any, and the --tags. */
GPtrArray *matching_envs(const Invocation *call, const Cid *cid);
bool show_envs(Invocation *call, const Cid *cid, GError **err);

/*
 * The experiments that the operands name, after --recording, --where and --group, and what the
 * other options ask of them. The caller frees both, even on failure.
 */
bool read_results(const Invocation *call, Table **table, Question **question, GError **err);
/* As present_findings, but looking at a record succeeds unless a gate is asked for now. */
bool present_stored(Invocation *call, cJSON *findings, GError **err);
/* Takes the findings, renders them, and fails if they call for a non-zero exit status. */
bool present_findings(Invocation *call, cJSON *findings, bool failed_runs_count, GError **err);
