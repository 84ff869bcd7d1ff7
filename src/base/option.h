/* An option as a row of a table: how it is written, its help, and the member that it fills. */
#pragma once

#include "base/fields.h"

typedef enum {
    OPT_FLAG,   /* bool, or Maybe to tell "no" from "not given" */
    OPT_TEXT,   /* char * */
    OPT_NUMBER, /* double or int */
    OPT_LIST,   /* repeatable; GStrv */
    OPT_WORDS,  /* comma-separated, and repeatable; GStrv */
    OPT_PAIRS,  /* --name=KEY=VALUE, repeatable; cJSON * */
    OPT_MAP,    /* --name.KEY=VALUE; cJSON * */
    OPT_JSON,   /* a JSON value, handiest from @file.json; cJSON * */
} OptionType;

typedef struct {
    const char *name;
    OptionType type;
    const char *argument; /* a|b|c lists the only values allowed */
    const char *help;
    Field field;
    size_t size; /* of the struct that the field is in */
    /* In place of `argument` and `help`, where those come from another table. */
    const char *(*argument_from)(void), *(*help_from)(void);
    const char *bare; /* the value of an OPT_TEXT that is given none; or NULL if it needs one */
} Option;

/* In place of a row's name: {OPTION(ShowArgs, top), OPT_NUMBER, "N", "List the N best."} */
#define OPTION(T, m) .field = {FIELD(T, m)}, .size = sizeof(T), .name = #m
/* For a name that C reserves, such as `static`. */
#define OPTION_AS(T, m, as) .field = {FIELD(T, m), .key = (as)}, .size = sizeof(T), .name = (as)

/* An option that fills no member leaves the end of its row out. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
