/* A fixed set of threads, of which the caller is the first. */
#ifndef CAFFE_TEAM_H
#define CAFFE_TEAM_H

#include <caffe/base.h>

#include <stdint.h>

/* One thread's part of a job. */
typedef struct {
    int index, count;
} Part;

#define WHOLE ((Part){0, 1})

typedef struct {
    int first, end;
} Range;

/* The items that fall to this part. */
static inline Range part_of(Part part, int items)
{
    if (part.count == 1)
        return (Range){0, items};
    return (Range){(int)((int64_t)items * part.index / part.count),
                   (int)((int64_t)items * (part.index + 1) / part.count)};
}

typedef struct Team Team;
typedef void TeamJob(void *context, Part part);

Team *team_new(int threads, CaffeError *err);
void team_free(Team *team);

/* Gives every thread its part, and returns when all are done. */
void team_run(Team *team, TeamJob *job, void *context);

#endif
