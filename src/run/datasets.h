/* A variant's dataset: choosing it, and handing it to the command. */
#pragma once

#include "run/session.h"

/* Does nothing if the command takes none. One that lacks a file makes the workload unavailable. */
bool workload_take_dataset(const Session *session, Workload *workload, GError **err);
/* Fills in the marks that its dataset gives values to. */
char *workload_fill_dataset(const Workload *workload, const char *text);
/* Programs write beside their input, so they get copies of the datasets that are in repos. */
bool copy_datasets(const Session *session, GError **err);
