/*
 * Everything that runs is a plan: a program or commands, factors with levels, checks and a
 * repetition rule. It has a member for each key in plan/keys.c, under the key's name.
 *
 * A key that is not given has its default, or else is NULL, NaN or 0. A GStrv is empty and never
 * NULL. A condition is {factor: level or [levels]}, for factors_match.
 */
#pragma once

#include "base/fields.h"
#include "launch/protocol.h"
#include "plan/probe.h"

#define PLAN_MAX_VARIANTS 10000
#define PLAN_MAX_ROUNDS 10000000
#define PLAN_MAX_LAYOUTS 1000
#define PLAN_MAX_AT_ONCE 16 /* variants in a duet */
#define PLAN_NO_SEED (-1)

typedef struct {
    char *name;
    cJSON *set; /* {flat key: text} */
} Level;

typedef struct {
    char *name;
    GPtrArray *levels; /* of Level */
} Factor;

/* Bounds on a metric of each run. */
typedef struct {
    char *metric, *message;
    double min, max;
    cJSON *when; /* a condition */
} PlanCheck;

/* Bounds on the ratio of a metric between variants. */
typedef struct {
    char *says, *metric;
    cJSON *candidate, *baseline; /* conditions */
    double min, max;
} PlanClaim;

/* A `fit` or a `scaling`, which follows a metric along a factor whose levels are numbers. */
typedef struct {
    char *against, *metric, *message;
    double min, max;
    cJSON *when; /* a condition */
} PlanTrend;

typedef struct {
    char *ask, *best, *of_best;
    GStrv interaction; /* two factors, or NULL */
    cJSON *when;       /* a condition */
} PlanQuestion;

/* The metric of the gate that covers every compared metric. */
#define GATE_FOR_ALL ""

typedef struct {
    char *metric;
    double percent;
} Gate;

typedef enum { LEFTOVERS_REFUSE, LEFTOVERS_IGNORE } Leftovers;
typedef enum { METHOD_STUDENT_T, METHOD_BCA } IntervalMethod;

typedef struct {
    /* What runs. A variant has these in its settings, where its levels may have changed them. */
    GStrv cmd;
    char *cmd_key, *args, *flags, *lflags, *device, *dataset_uoa, *dataset_file;
    char *build, *prepare, *rev, *conda;
    char *serve, *ready, *cold;
    char *input; /* the key `stdin` */
    cJSON *env, *deps;

    char *program, *description;
    GStrv name, include;
    cJSON *report;    /* see report/labels.h */
    cJSON *revisions; /* see bundle/revisions.h */

    GPtrArray *vary;       /* of Factor; several commands are the factor `cmd` */
    cJSON *exclude, *only; /* lists of conditions */
    GStrv narrowed;        /* factors that have lost levels which conditions may still name */

    cJSON *search; /* see plan/space.h */
    int samples, sample_repetitions;
    double search_budget;

    int repetitions; /* 0: adaptive */
    int warmup, max_rounds, seed;
    int layouts; /* 0: as the builds need */
    bool duet;
    double budget, timeout; /* a timeout of 0 is none */
    char *cpu_list;         /* the key `cpus` */
    char *serve_cpus;
    double ready_timeout; /* 0 unless given */
    GStrv keep;
    double keep_limit; /* in MiB */

    cJSON *extract;    /* {metric: regular expression} */
    char *results;     /* a pattern for the files that a run writes its results to */
    double tolerance;  /* 0 unless given */
    GStrv same_arrays; /* patterns for .npy files */
    double array_tolerance;
    GPtrArray *checks; /* of PlanCheck */
    GPtrArray *claims; /* of PlanClaim, including those written as `claim` */

    char *trace;
    char *cpu_freq, *gpu_freq;

    GStrv metric, by, higher_is_better, lower_is_better, running_total;
    char *baseline, *pareto;
    double margin;   /* in percent */
    GPtrArray *gate; /* of Gate, at most one for a metric */
    Leftovers leftovers;
    IntervalMethod interval;
    cJSON *unit;              /* {metric: unit} */
    cJSON *side_by_side;      /* {heading: metric or pattern} */
    GPtrArray *questions;     /* of PlanQuestion */
    GPtrArray *fit, *scaling; /* of PlanTrend */

    Maybe same_output_asked; /* the key `same_output` */
    bool confirm, counters;

    /* CK's. */
    bool dvdt_prof, speed, size, link_static, skip_calibration, skip_output_validation;
    cJSON *compiler_vars; /* {macro: value} */
    int repeat, calibration_max;
    double calibration_time;

    /* What follows from the keys. */
    const Probe *probe; /* that `trace` or `dvdt_prof` names, or NULL */
    bool same_output;   /* asked for, or implied by a tolerance */
    int last_round;     /* of adaptive rounds: max_rounds, or beyond it for a gate */
    bool staged;        /* has `search` or `confirm`: see plan/search.h */

    /* Only plan_parse sets these, and `vary`. */
    bool pinned, server_pinned;
    uint8_t cpus[LAUNCH_MAX_CPUS / 8], server_cpus[LAUNCH_MAX_CPUS / 8];
    cJSON *document;   /* as given; only for a record to keep */
    cJSON *settings;   /* {flat key: text}, common to all variants */
    cJSON *parameters; /* names that do nothing unless a command uses them as {name} */
} Plan;
