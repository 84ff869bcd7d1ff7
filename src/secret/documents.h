/* Secrets in ckx's JSON, where a key tells whether its text is a command, a variable or output. */
#pragma once

#include "base/fields.h"
#include "secret/concealer.h"

/* Each changes the document, and returns whether it did. */

/* A plan, or anything with a plan's keys, such as a command's options. */
bool conceal_plan(Concealer *concealer, cJSON *plan);
/* A header, a line of a journal, a point, findings and so on. A `plan` in it goes first. */
bool conceal_record(Concealer *concealer, cJSON *record);
/* The same for a struct that a record keeps. If it returns true, every member is new. */
bool conceal_members(Concealer *concealer, const StructType *type, void *object);
/* The meta.json of a program, a package or the like. */
bool conceal_description(Concealer *concealer, cJSON *description);
/* The same for the file's text. NULL if nothing changes. */
GString *conceal_description_text(Concealer *concealer, const char *text, size_t length);
