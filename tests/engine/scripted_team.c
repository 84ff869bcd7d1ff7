/*
 * Takes the place of host/team.c, and deals out the pieces with no threads and so no luck. With
 * DEAL=owners each does its own share. Otherwise the pieces go round, from the last to the first.
 */
#include "host/team.h"

#include <stdlib.h>
#include <string.h>

struct Team {
    int size;
};

Team *team_new(int threads, CaffeError *err)
{
    static Team team;
    (void)err;
    team.size = threads;
    return &team;
}

void team_free(Team *team)
{
    (void)team;
}

void team_run(Team *team, TeamJob *job, void *context)
{
    const char *deal = getenv("DEAL");
    bool owners = deal && strcmp(deal, "owners") == 0;
    for (int i = 0, pieces = team->size * SHARE_PIECES; i < pieces; i++) {
        int number = owners ? i : pieces - 1 - i;
        int share = number / SHARE_PIECES, piece = number % SHARE_PIECES;
        job(context, owners ? share : i % team->size,
            (Part){share, team->size, piece, owners && piece});
    }
}
