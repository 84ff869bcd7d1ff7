/*
 * Holds up one thread in the first piece that it takes, until the rest have done all the others.
 * Then runs many short jobs, to which threads come late. Prints how many jobs came out right.
 */
#include "host/team.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 3, PIECES = THREADS * SHARE_PIECES, JOBS = 300, MOST_ITEMS = 2 * JOBS };

typedef struct {
    int items, least;
    atomic_bool hold_up;
    atomic_int done, false_resumes;
    int visits[MOST_ITEMS];
    int next[THREADS]; /* the piece after each thread's latest */
} Job;

static void visit(void *context, int thread, Part part)
{
    Job *job = context;
    if (atomic_exchange(&job->hold_up, false))
        while (job->done < PIECES - 1)
            sched_yield();

    int number = part.share * SHARE_PIECES + part.piece;
    job->false_resumes += part.resumes != (part.piece && job->next[thread] == number);
    job->next[thread] = number + 1;
    Range range = part_at_least(part, job->items, job->least);
    for (int i = range.first; i < range.end; i++)
        job->visits[i]++;
    job->done++;
}

int main(void)
{
    CaffeError err = {0};
    Team *team = team_new(THREADS, &err);
    int passed = 0;
    for (int i = 0; team && i < JOBS; i++) {
        Job job = {.items = 2 * i, .least = 1 + i % 7, .hold_up = i < 10};
        team_run(team, visit, &job);

        bool right = job.done == PIECES && !job.false_resumes;
        for (int item = 0; item < MOST_ITEMS; item++)
            right = right && job.visits[item] == (item < job.items);
        passed += right;
    }
    if (team)
        team_free(team);
    printf("%d\n", passed);
    return 0;
}
