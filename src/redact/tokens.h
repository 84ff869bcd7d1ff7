/* The keys and strings of a record's JSON, found in place and without parsing it. */
#pragma once

#include "redact/filter.h"

typedef struct {
    const char *start;
    size_t length;
} Span;

/* Whose words the keys are, in that part of a record. */
typedef enum {
    ZONE_OWN,   /* ckx's or CK's */
    ZONE_USER,  /* factors, metrics, a timer file */
    ZONE_PLAN,  /* the user's too, and what a replay runs */
    ZONE_NAMES, /* the names of files, variants and targets */
} Zone;

typedef struct {
    Span key;   /* for an item of a list, the list's */
    Span value; /* still escaped; `start` is NULL when the key itself is visited */
    Zone zone;
} Token;

typedef void TokenVisitor(const Token *token, void *data);
/* Any bytes will do. */
void tokens_each(Text text, TokenVisitor *visit, void *data);

/* `choices` is as in "host|node". */
bool span_is_among(Span span, const char *choices);
/* The same for a key, which in CK's flat files may be like "##features#platform#host#min". */
bool key_is_among(Span key, const char *choices);
