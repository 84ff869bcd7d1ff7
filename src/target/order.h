/*
 * An order is what a worker is told to do with a bundle: one share of a plan. It has
 *
 *     header      the keys of the recording's header that home decides: id, plan, seed, share...
 *     variants    [{number, name, factors}], in order
 *     ask         what decides when adaptive rounds stop: by, baseline, candidates
 *     partial     whether the plan has other variants too
 *     remote      whether it is carried out over SSH
 *     once        whether to make a single run and record nothing
 *     jobs, force as the flags
 *
 * A Slurm task adds `allocated_cpus` to its own.
 */
#pragma once

#include "base/json.h"

/* Raised whenever an older ckx could misread an order, a message or a task's folder. */
#define TARGET_PROTOCOL 1

const char *order_id(const cJSON *order);
/* The folder of its recording, in an entry or a worker's folder. */
char *order_recording_dir(const cJSON *order, const char *place);
/* Makes that folder appear, with the header and an empty journal, and marked if it is `ours`. */
bool order_begin_recording(const cJSON *order, const char *place, const cJSON *header, bool ours,
                           GError **err);
/* Checks that a worker's header has the variants ordered, and sets all that home decides. */
bool order_stamp(const cJSON *order, cJSON *header, GError **err);
