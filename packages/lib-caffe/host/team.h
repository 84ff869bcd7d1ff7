/* A fixed set of threads, of which the caller is the first. */
#ifndef CAFFE_TEAM_H
#define CAFFE_TEAM_H

#include <caffe/base.h>

#include <stdint.h>

/*
 * A job is cut into an equal share for each thread, and each share into pieces that halve in size.
 * A thread takes its own pieces in order, then any that others have not reached. The cuts are
 * fixed, so results do not depend on who takes what.
 */
enum { SHARE_PIECES = 5 };

/* One piece of a job. */
typedef struct {
    int share, shares, piece;
    bool resumes; /* this thread has just done the piece before, and its scratch is as it left it */
} Part;

#define WHOLE ((Part){0}) /* a job that is not cut */

typedef struct {
    int first, end;
} Range;

/* The items of a share that are left when this piece starts. */
static inline int items_left(int size, int piece, int least)
{
    return !piece || (piece < SHARE_PIECES && size >> piece >= least) ? size >> piece : 0;
}

/* This part's items. No cut leaves fewer than `least`, so a share's last pieces can be empty. */
static inline Range part_at_least(Part part, int items, int least)
{
    if (!part.shares)
        return (Range){0, items};
    int end = (int)((int64_t)items * (part.share + 1) / part.shares);
    int size = end - (int)((int64_t)items * part.share / part.shares);
    return (Range){end - items_left(size, part.piece, least),
                   end - items_left(size, part.piece + 1, least)};
}

static inline Range part_of(Part part, int items)
{
    return part_at_least(part, items, 1);
}

typedef struct Team Team;
typedef void TeamJob(void *context, int thread, Part part);

Team *team_new(int threads, CaffeError *err);
void team_free(Team *team);

/* Returns when every piece is done. */
void team_run(Team *team, TeamJob *job, void *context);

#endif
