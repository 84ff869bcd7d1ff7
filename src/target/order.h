/* A shard is the part of a plan that one recording on one machine has, and an order asks for it. */
#pragma once

#include "table/header.h"

/* Raised whenever an older ckx could misread an order, a message or a task's folder. */
#define TARGET_PROTOCOL 1

typedef struct {
    int number; /* in the whole plan */
    char *name;
    cJSON *factors;
} ShardVariant;

/* What decides when adaptive rounds stop. It is settled at home, where the whole plan is known. */
typedef struct {
    GStrv by;
    char *baseline;
    int candidates;
} ShardQuestion;

typedef struct {
    ShardQuestion ask;
    GPtrArray *variants; /* of ShardVariant, in order */
    int target;          /* an index into the dispatch's */
} Shard;
DECLARE_STRUCT(Shard, shard)

typedef struct {
    Shard shard;
    RecordingHeader *header; /* what home decides of it: id, plan, seed, shard... */
    bool remote;             /* it is carried out by a machine that may say anything */
    bool partial;            /* the plan has other variants too */
    bool once;               /* make a single run and record nothing */
    int jobs;
    bool force;
} Order;
DECLARE_STRUCT(Order, order)

/* NULL if it has none of that index. */
const char *order_variant_name(const Order *order, int index);
/* The folder of its recording, in an entry or a worker's folder. */
char *order_recording_dir(const Order *order, const char *place);
/* Makes that folder appear, with the header and an empty journal, and marked if it is `ours`. */
bool order_begin_recording(const Order *order, const char *place, const RecordingHeader *header,
                           bool ours, GError **err);
/* Checks that a worker's header has the variants ordered, and sets all that home decides. */
bool order_stamp(const Order *order, RecordingHeader *header, GError **err);
