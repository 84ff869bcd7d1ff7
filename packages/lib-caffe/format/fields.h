/*
 * Typed access to a prototxt tree. A NULL message is an empty one, and a NULL field gives the
 * fallback. So does a bad value, which also sets the error: read a run of fields, then check once.
 */
#ifndef CAFFE_FIELDS_H
#define CAFFE_FIELDS_H

#include "format/prototxt.h"

const Field *field_first(const Field *message, const char *name);
const Field *field_next(const Field *field); /* the next one of the same name */
int field_count(const Field *message, const char *name);

/* A field that may not be repeated. */
const Field *field_only(const Field *message, const char *name, CaffeError *err);

/* A word's position in a list of words with single spaces between, or -1. */
int word_index(const char *words, const char *word);

/* Refuses fields that are not among the words, so that a misspelt one is never ignored. */
bool fields_check(const Field *message, const char *words, CaffeError *err);

const Field *as_message(const Field *field, CaffeError *err);
const char *as_text(const Field *field, const char *fallback, CaffeError *err);
int as_int(const Field *field, int fallback, int low, int high, CaffeError *err);
float as_float(const Field *field, float fallback, CaffeError *err);

const Field *get_message(const Field *message, const char *name, CaffeError *err);
const char *get_text(const Field *message, const char *name, const char *fallback, CaffeError *err);
int get_int(const Field *message, const char *name, int fallback, int low, int high,
            CaffeError *err);
float get_float(const Field *message, const char *name, float fallback, CaffeError *err);
bool get_bool(const Field *message, const char *name, bool fallback, CaffeError *err);

/* One of the words, given by name or by position. */
int get_enum(const Field *message, const char *name, const char *words, int fallback,
             CaffeError *err);

#endif
