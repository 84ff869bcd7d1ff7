/* Programs, builds and queries go through a launcher, so that nothing outlives its run. */
#pragma once

#include "base/accesses.h"
#include "base/activity.h"
#include "launch/protocol.h"

typedef struct Launcher Launcher;

typedef struct {
    const char *const *argv;        /* here and in the environment, placeholders are filled in */
    bool is_script;                 /* the last word is shell text of ckx's making */
    const char *const *environment; /* NULL: ours */
    const char *program;            /* NULL: argv[0] is looked up in the job's PATH */
    const char *dir;                /* NULL: ours */
    const char *out, *err;          /* files; NULL: ours */
    const char *in;                 /* a file; NULL: none, unless it is interactive */
    const uint8_t *cpus;            /* as in LaunchRequest; NULL: any */
    double timeout;                 /* seconds; 0: none */
    bool counted;                   /* read hardware counters */
    bool patient;                   /* as in LaunchRequest */
    MemorySampling sampling;
    const char *padding;   /* one more NAME=VALUE, or NULL */
    Activity *activity;    /* if set, the job is watched as it runs */
    Accesses *accesses;    /* if set, the job is observed, and this gains what it touched */
    bool timed;            /* so observing must not slow it */
    bool interactive;      /* keep our standard input and process group */
    bool serves;           /* it runs until launcher_stop */
    const Launcher *needs; /* if set, the job is killed once that one's has ended */
} Job;

/* A launcher ends with the thread that made it. */
Launcher *launcher_new(bool interactive, GError **err);
void launcher_free(Launcher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launcher, launcher_free)

/* False only if ckx was interrupted or lost the launcher; how the job went is in the reply. */
bool launcher_run(Launcher *launcher, const Job *job, LaunchReply *reply, GError **err);
/* The same in two steps, so that several launchers can work at once. */
bool launcher_start(Launcher *launcher, const Job *job, GError **err);
bool launcher_wait(Launcher *launcher, const Job *job, LaunchReply *reply, GError **err);

/* Whether launcher_wait would return at once. */
bool launcher_has_replied(const Launcher *launcher);
/* Ends a job that serves, with SIGTERM first. The launcher takes no other job afterwards. */
bool launcher_stop(Launcher *launcher, const Job *job, LaunchReply *reply, GError **err);
/* All of a job's processes descend from it. */
pid_t launcher_pid(const Launcher *launcher);

/* The exit status, or 128 plus the signal. */
int reply_return_code(const LaunchReply *reply);
/* Why the job failed, or NULL if it exited 0. */
char *reply_failure(const LaunchReply *reply, const Job *job);

/* Runs an untimed step whose output goes to job->out; the error shows the end of that log. */
bool launch_step(const Job *job, const char *what, GError **err);
/* What a short query prints on stdout and stderr, or NULL if it fails. */
char *launch_query(const char *const *argv, const char *const *environment);
