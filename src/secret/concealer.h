/* Puts placeholders where a text has secrets, and remembers what they stand for. */
#pragma once

#include "base/json.h"
#include "secret/known.h"

typedef struct Concealer Concealer;

/* If it `supplies`, the launcher gets the values of the secrets that it names. */
Concealer *concealer_new(bool supplies);
void concealer_free(Concealer *concealer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Concealer, concealer_free)

KnownSecrets *concealer_known(const Concealer *concealer);
/* Learns the secrets in one of the caller's variables, or in all. */
void concealer_inherit(Concealer *concealer, const char *name, const char *value);
void concealer_inherit_all(Concealer *concealer);
/* Keeps the names of its placeholders from being given to other secrets. */
void concealer_reserve(Concealer *concealer, const cJSON *node);
/* A plan fills {name} in. It is secret once it has been seen where a secret goes. */
void concealer_add_field(Concealer *concealer, const char *name);
/* The name of a level, which is no secret even if its factor's name says so. */
void concealer_add_label(Concealer *concealer, const char *label);
/* Learns the secrets and labels that the other has met. */
void concealer_adopt(Concealer *concealer, const Concealer *other);

typedef enum {
    /* What ckx runs or describes. Each secret gets a name, and filling it in restores the text. */
    AS_SETTING,
    /* The same for an entry's description, where the result may not depend on the caller. */
    AS_DESCRIPTION,
    /* What a run printed, or a part of that. Only secrets that are known already have names. */
    AS_MESSAGE,
    /* A whole output, which must read the same whatever the secrets are. */
    AS_OUTPUT,
} Treatment;

typedef struct {
    Treatment treatment;
    const char *variable; /* whose value the text is; or NULL */
    bool is_level;        /* one of several values of that variable */
    bool is_command;      /* a shell reads it, so it has a NUL after it and none within */
    bool evident_only;    /* as in Passage, and the known values */
} Manner;

/* NULL if nothing changes. */
GString *conceal(Concealer *concealer, const char *data, size_t length, Manner manner);
/* Always a new string. */
char *conceal_text(Concealer *concealer, const char *text, Manner manner);
/* Writes * over each secret, and returns whether there was any. Threads may share it. */
bool conceal_in_place(Concealer *concealer, char *data, size_t length);
/* A run's output, which may be binary. NULL if nothing changes. */
GString *conceal_output(Concealer *concealer, const char *data, size_t length);
/* Whether a source or an input has a token, a key, a password in a URL or a known value. */
bool concealer_finds(Concealer *concealer, const char *data, size_t length);
/* Quick, and false only if `conceal` would change nothing, in the text or in it as JSON. */
bool concealer_suspects(const Concealer *concealer, const char *data, size_t length);
