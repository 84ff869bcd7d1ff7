/* The secrets that have been met: their names, and a quick search for their values. */
#pragma once

#include "secret/scan.h"

typedef struct {
    char *name, *value;
    char *stem;     /* the name that was asked for, which may have been taken */
    bool inherited; /* it is the caller's, and no plan has it */
} Secret;

typedef struct KnownSecrets KnownSecrets;

KnownSecrets *known_new(void);
void known_free(KnownSecrets *known);

const Secret *known_add(KnownSecrets *known, Secret secret);
/* Another way in which it may be written. */
void known_add_spelling(KnownSecrets *known, const Secret *secret, const char *spelling);
void known_add_all(KnownSecrets *known, const KnownSecrets *others);
/* In the order in which they came. NULL past the last. */
const Secret *known_at(const KnownSecrets *known, guint index);
/* Those with this value, or NULL. */
const GPtrArray *known_with_value(const KnownSecrets *known, const char *value);

typedef void KnownVisitor(const Secret *secret, size_t start, size_t end, void *data);

/* In ckx's own text, as opposed to what a run printed, short values must stand quite alone. */
void known_find(const KnownSecrets *known, const Passage *passage, bool printed,
                KnownVisitor *visit, void *data);
/* What is left of this value where a line or a quotation has cut it. */
void find_remnants(const char *value, const Passage *passage, KnownVisitor *visit, void *data);
