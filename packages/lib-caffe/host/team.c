#include "host/team.h"

#include "base/arena.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Waking a thread takes longer than a small layer, so a waiter looks this often before it sleeps.
 */
enum { LOOKS = 2000 };

struct Team {
    int size;
    pthread_t *threads;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TeamJob *job; /* read only by a thread that holds a piece of it */
    void *context;
    atomic_int joined;
    atomic_bool ending;
    /* These count through all jobs, and may wrap. */
    atomic_uint started, finished; /* jobs; pieces */
    atomic_uint *taken;            /* pieces of each share */
};

static bool has_reached(unsigned count, unsigned value)
{
    return count - value <= INT_MAX;
}

static void await(Team *team, atomic_uint *counter, unsigned value)
{
    for (int look = 0; look < LOOKS; look++) {
        if (has_reached(*counter, value))
            return;
        sched_yield();
    }
    pthread_mutex_lock(&team->lock);
    while (!has_reached(*counter, value))
        pthread_cond_wait(&team->changed, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

static void advance(Team *team, atomic_uint *counter, unsigned steps)
{
    pthread_mutex_lock(&team->lock);
    *counter += steps;
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}

/* The share's next piece, or -1. A thread that comes late to a job gets none of the next job's. */
static int claim(atomic_uint *taken, unsigned job)
{
    unsigned first = (job - 1) * SHARE_PIECES;
    for (unsigned next = *taken; next - first < SHARE_PIECES;)
        if (atomic_compare_exchange_weak(taken, &next, next + 1))
            return (int)(next - first);
    return -1;
}

static void take_pieces(Team *team, int thread, unsigned job)
{
    unsigned done = 0;
    for (int i = 0; i < team->size; i++) {
        int share = (thread + i) % team->size;
        for (int piece, last = -2; (piece = claim(&team->taken[share], job)) >= 0; last = piece) {
            team->job(team->context, thread, (Part){share, team->size, piece, piece == last + 1});
            done++;
        }
    }
    if (done)
        advance(team, &team->finished, done);
}

static void *work(void *argument)
{
    Team *team = argument;
    int thread = ++team->joined;
    for (unsigned job = 0;;) {
        await(team, &team->started, job + 1);
        job = team->started;
        if (team->ending)
            return NULL;
        take_pieces(team, thread, job);
    }
}

Team *team_new(int threads, CaffeError *err)
{
    Team *team = checked_calloc(1, sizeof *team);
    team->threads = checked_calloc((size_t)threads, sizeof *team->threads);
    team->taken = checked_calloc((size_t)threads, sizeof *team->taken);
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->changed, NULL);
    for (team->size = 1; team->size < threads; team->size++) {
        int cause = pthread_create(&team->threads[team->size], NULL, work, team);
        if (cause) {
            caffe_fail(err, "cannot start %d threads: %s", threads, strerror(cause));
            team_free(team);
            return NULL;
        }
    }
    return team;
}

void team_free(Team *team)
{
    team->ending = true;
    advance(team, &team->started, 1);
    for (int i = 1; i < team->size; i++)
        pthread_join(team->threads[i], NULL);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->lock);
    free(team->taken);
    free(team->threads);
    free(team);
}

void team_run(Team *team, TeamJob *job, void *context)
{
    team->job = job;
    team->context = context;
    advance(team, &team->started, 1);
    take_pieces(team, 0, team->started);
    await(team, &team->finished, team->started * (unsigned)team->size * SHARE_PIECES);
}
