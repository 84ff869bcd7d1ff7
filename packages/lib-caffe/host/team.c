#include "host/team.h"

#include "base/arena.h"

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
    TeamJob *job; /* NULL tells the threads to end */
    void *context;
    atomic_int joined;
    atomic_uint started, finished; /* jobs; the threads' parts of them */
};

static void await(Team *team, atomic_uint *counter, unsigned value)
{
    for (int look = 0; look < LOOKS; look++) {
        if (*counter == value)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&team->lock);
    while (*counter != value)
        pthread_cond_wait(&team->changed, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

static void advance(Team *team, atomic_uint *counter)
{
    pthread_mutex_lock(&team->lock);
    ++*counter;
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}

static void *work(void *argument)
{
    Team *team = argument;
    int index = ++team->joined;
    for (unsigned job = 1;; job++) {
        await(team, &team->started, job);
        if (!team->job)
            return NULL;
        team->job(team->context, (Part){index, team->size});
        advance(team, &team->finished);
    }
}

Team *team_new(int threads, CaffeError *err)
{
    Team *team = checked_calloc(1, sizeof *team);
    team->threads = checked_calloc((size_t)threads, sizeof *team->threads);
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
    team->job = NULL;
    advance(team, &team->started);
    for (int i = 1; i < team->size; i++)
        pthread_join(team->threads[i], NULL);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->lock);
    free(team->threads);
    free(team);
}

void team_run(Team *team, TeamJob *job, void *context)
{
    team->job = job;
    team->context = context;
    advance(team, &team->started);
    job(context, (Part){0, team->size});
    await(team, &team->finished, team->started * (unsigned)(team->size - 1));
}
