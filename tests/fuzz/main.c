/* libFuzzer's entry points. $CKX_FUZZ_HARNESS chooses the harness. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "fuzz.h"

typedef struct {
    const char *name;
    Harness *run;
    bool takes_text, needs_files;
} HarnessRow;

static const HarnessRow harnesses[] = {
    {"caffemodel", fuzz_caffemodel, false, false},
    {"channel", fuzz_channel, true, false},
    {"chrome", fuzz_chrome, true, true},
    {"cltrace", fuzz_cltrace, false, false},
    {"conceal", fuzz_conceal, true, false},
    {"csv", fuzz_csv, true, false},
    {"dvdt", fuzz_dvdt, true, false},
    {"events", fuzz_events, true, true},
    {"harness", fuzz_harness, true, false},
    {"idx", fuzz_idx, false, false},
    {"import", fuzz_import, true, true},
    {"json", fuzz_json, true, false},
    {"link", fuzz_link, false, false},
    {"members", fuzz_members, true, true},
    {"npy", fuzz_npy, false, false},
    {"observe", fuzz_observe, false, true},
    {"options", fuzz_options, true, false},
    {"owners", fuzz_owners, true, true},
    {"perfmap", fuzz_perfmap, true, false},
    {"plan", fuzz_plan, true, false},
    {"profile", fuzz_profile, true, true},
    {"program", fuzz_program, true, false},
    {"prototxt", fuzz_prototxt, true, false},
    {"record", fuzz_record, true, true},
    {"names", fuzz_names, true, false},
    {"pipes", fuzz_pipes, true, false},
    {"printed", fuzz_printed, true, false},
    {"arrays", fuzz_arrays, false, false},
    {"space", fuzz_space, true, false},
    {"store", fuzz_store, true, true},
    {"zip", fuzz_zip, false, true},
};

static const HarnessRow *chosen;
static FILE *report;

size_t LLVMFuzzerMutate(guint8 *data, size_t size, size_t room);

void finding(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments), *safe = text_printable(text, true);
    va_end(arguments);
    fprintf(report, "FINDING: %s\n", safe);
    abort();
}

bool check_outcome(bool succeeded, GError **err)
{
    if (succeeded == (*err != NULL))
        finding("%s", succeeded ? "a success came with an error" : "a failure has no message");
    g_clear_error(err);
    return succeeded;
}

/* GLib's complaints mean that it was misused. */
static void on_log(G_GNUC_UNUSED const char *domain, GLogLevelFlags level, const char *message,
                   G_GNUC_UNUSED void *data)
{
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
        finding("GLib: %s", message);
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    for (size_t i = 0; i < G_N_ELEMENTS(harnesses); i++) {
        if (text_equal(harnesses[i].name, g_getenv("CKX_FUZZ_HARNESS")))
            chosen = &harnesses[i];
    }
    if (!chosen) {
        fputs("set CKX_FUZZ_HARNESS to one of the names that `tests/fuzz/run --help` lists\n",
              stderr);
        exit(2);
    }
    /* As in ckx-archive. */
    if (chosen->run == fuzz_zip || chosen->run == fuzz_members)
        setlocale(LC_CTYPE, "C.UTF-8");
    report = stderr;
    stderr = fopen("/dev/null", "we");
    g_log_set_default_handler(on_log, NULL);
    sandbox_open();
    return 0;
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autofree char *text = g_malloc(size + 1);

    memcpy(text, data, size);
    text[size] = '\0';
    if (chosen->needs_files)
        sandbox_reset();
    chosen->run(text, size);
    return 0;
}

/* Random bytes rarely leave JSON valid, and then nothing past the parser is tried. */
size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t room, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int in_eight = !chosen->takes_text ? 0 : chosen->needs_files ? 7 : 4;
    size_t changed = size && g_rand_int_range(random, 0, 8) < in_eight
                         ? mutate_text((char *)data, size, room, random)
                         : 0;

    return changed ? changed : LLVMFuzzerMutate(data, size, room);
}
