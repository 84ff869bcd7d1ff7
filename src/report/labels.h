/* The user's own words for a report: its title, names, the order of levels, and axes. */
#pragma once

#include "analysis/findings/findings.h"
#include "report/document.h"

/* As a command line gives them. Any text may be NULL. */
typedef struct {
    char *title, *x_label, *y_label, *against;
    GStrv rename; /* OLD=NEW */
    GStrv order;  /* lists with commas */
} LabelArgs;

typedef struct {
    char *factor, *level;
    char *name; /* NULL: its own */
    int place;  /* from 1; 0 if it has none */
} LevelLabel;

/* Levels are texts of their own here, so that a filter changes them as it does in the findings. */
typedef struct {
    char *title;             /* "" takes away a plan's */
    char *x_label, *y_label; /* of the chosen chart */
    char *against;           /* a factor whose levels are numbers */
    GPtrArray *levels;       /* LevelLabel */
    cJSON *names;            /* {factor or metric: name} */
    cJSON *axes;             /* {chart: {"x": label, "y": label}} */
} Labels;
DECLARE_STRUCT(Labels, labels)

/*
 * The flags, over a plan's key `report`, which may be NULL. A flag that names nothing in the
 * findings is an error; in a plan it is a warning.
 */
Labels *labels_resolve(const Findings *findings, const cJSON *planned, const LabelArgs *args,
                       GError **err);

/* A factor without its env. or deps. prefix. */
const char *factor_label(const char *factor);

/* In these three, `labels` may be NULL. Each gives NULL if the user gave no name. */
const char *labels_title(const Labels *labels);
const char *labels_level(const Labels *labels, const char *factor, const char *level);
const char *labels_name(const Labels *labels, const char *factor_or_metric);
