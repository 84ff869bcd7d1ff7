/*
 * A recording's journal: one JSON object a line, appended as each run ends. It is the truth, and
 * everything else about the runs is derived from it.
 */
#pragma once

#include "record/recording.h"
#include "table/table.h"

typedef struct Journal Journal;

/* Opens it for appending, after its last whole line. */
Journal *journal_open(const char *dir, GError **err);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)
/* The line reaches the kernel at once, and the disk within about a second. */
bool journal_write(Journal *journal, const Run *run, GError **err);
bool journal_sync(Journal *journal, GError **err);

bool journal_each(const char *dir, RunVisitor *visit, void *data, GError **err);

/* Where a recording's lines go in a table. */
typedef struct {
    Table *table;
    const Recording *recording;
    guint first_variant, variant_count;
} JournalTarget;

/* Adds the header's variants to the table, and takes the header. */
JournalTarget journal_target_of(Table *table, const char *experiment, RecordingHeader *header);
/* A RunVisitor; its data is a JournalTarget. */
bool journal_add_run(const Run *run, void *target, GError **err);
