/* What the harnesses share. A harness returns if all was well, and aborts if a promise broke. */
#pragma once

#include "base/json.h"

/* `data` has a NUL after its `size` bytes. */
typedef void Harness(const char *data, size_t size);

Harness fuzz_pipes, fuzz_printed, fuzz_arrays, fuzz_conceal, fuzz_link, fuzz_owners, fuzz_observe;
Harness fuzz_options, fuzz_json, fuzz_plan, fuzz_space;
Harness fuzz_harness, fuzz_chrome, fuzz_events, fuzz_profile, fuzz_perfmap;
Harness fuzz_csv, fuzz_import, fuzz_record, fuzz_store, fuzz_program, fuzz_cltrace, fuzz_dvdt;
Harness fuzz_zip, fuzz_members, fuzz_names, fuzz_channel;
Harness fuzz_prototxt, fuzz_caffemodel, fuzz_npy, fuzz_idx;

G_NORETURN void finding(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* A reader gives a result or a reason, and never both. Returns `succeeded`. */
bool check_outcome(bool succeeded, GError **err);

/* Each input starts in an empty folder, whose `home` is $CKX_HOME. Paths are relative to it. */
void sandbox_open(void);
void sandbox_reset(void);
void sandbox_write(const char *path, const char *data, size_t size);
/* Fails if anything has appeared outside this folder of the sandbox, other than `input`. */
void sandbox_check_only(const char *folder);

/*
 * Several files in one input, as `head` prints them: each follows a line "==> NAME <==". What comes
 * before the first is a line of flags.
 */
typedef void PartVisitor(const char *name, const char *data, size_t size, void *context);
void parts_each(const char *data, size_t size, PartVisitor *visit, void *context);
/* Leaves out the files whose names are not plain. */
void parts_write(const char *data, size_t size, const char *folder);
/* Only the flags that neither name a file nor start a program. */
GStrv parts_flags(const char *data);

/* Runs ckx in this process, checks what it printed, and returns its exit status. */
int run_ckx(const char *const *words, const char *const *flags);
/* Of the latest run_ckx. */
const char *ckx_output(void);

/* Replaces, drops or repeats one JSON value, cell or line. Returns the new size, or 0. */
size_t mutate_text(char *data, size_t size, size_t room, GRand *random);
