/* Whether a variable, a flag or a header, with its value, is a secret. */
#pragma once

#include "base/error.h"

/* What a name says of its value. */
typedef enum {
    SECRECY_NONE,
    SECRECY_IF_RANDOM, /* --key, EOS_TOKEN: only a long mix that is not made of words */
    SECRECY_IF_LONG,   /* STRIPE_KEY: any long mix of letters and digits */
    SECRECY_IF_MIXED,  /* --auth, TOKEN_FOR_CI: anything but a plain word or a number */
    SECRECY_TOKEN,     /* anything but a small number */
    SECRECY_PASSWORD,  /* numbers too */
} Secrecy;

#define LONGEST_SECRET_NAME 100

/* Words are divided by _ - . and by capitals. */
Secrecy name_secrecy(const char *name, size_t length);
/* Switches, paths and references to a variable never are. */
bool value_is_secret(Secrecy secrecy, const char *value, size_t length);

/* How far a secret can be told from other text by its value alone. */
typedef enum {
    VALUE_TRIVIAL,  /* not at all */
    VALUE_WORD,     /* in what a run printed, but it may as well be a metric's name */
    VALUE_SHORT,    /* as a whole word */
    VALUE_DISTINCT, /* anywhere */
} Distinctness;

Distinctness value_distinctness(const char *value);
