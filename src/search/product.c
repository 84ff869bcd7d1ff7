#include "search/product.h"

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/text.h"
#include "link/image.h"
#include "run/workload.h"

typedef struct {
    double code, file;
} Sizes;

typedef struct {
    cJSON *named;          /* the real paths of the files that the command names */
    cJSON *code, *others;  /* the digests of linked or named files, and the paths of the rest */
    Sizes started, linked; /* of the linked files that the command names, and of all */
} Survey;

static void survey_folder(Survey *survey, const char *dir)
{
    g_autoptr(GPtrArray) names = fs_list_files(dir, NULL, NULL);

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(dir, name), *real = fs_real_path(path);
        bool named = real && json_has_text(survey->named, real);
        ImageFacts image = {0};
        g_autofree char *sum = image_digest(path, &image);
        Sizes sizes = {image.size, (double)fs_size(path)};
        if (sum) {
            survey->linked =
                (Sizes){survey->linked.code + sizes.code, survey->linked.file + sizes.file};
            survey->started = named && !survey->started.file ? sizes : survey->started;
        }
        sum = !sum && named ? hash_file(path, NULL) : sum;
        json_push_text(sum ? survey->code : survey->others, sum ? sum : path);
    }
}

static cJSON *named_files(const Workload *workload)
{
    g_autoptr(cJSON) programs = cJSON_CreateArray(), files = cJSON_CreateObject();
    cJSON *named = cJSON_CreateArray();

    workload_examine(workload, programs, files);
    JSON_EACH (file, files)
        json_push_text(programs, file->valuestring);
    JSON_EACH (path, programs) {
        g_autofree char *real = fs_real_path(path->valuestring);
        if (real)
            json_push_text(named, real);
    }
    return named;
}

/* Flags may also reach the command or its variables, and then equal builds are not equal runs. */
static void add_invocation(cJSON *identity, const Workload *workload)
{
    g_autofree char *command = variant_fill(workload->variant, workload->text, true, 0, NULL);

    json_push_text(identity, command);
    JSON_EACH (setting, workload->variant->settings) {
        g_autofree char *value =
            g_strv_contains(WORDS("prepare", "serve", "ready"), setting->string)
                ? workload_fill_command(workload, setting->valuestring, 0)
                : workload_fill(workload, setting->valuestring);
        if (!g_strv_contains(WORDS("flags", "lflags", "build"), setting->string))
            json_push_text(identity, value);
    }
}

void describe_product(Workload *workload, SearchCandidate *candidate)
{
    workload_bind(workload, 0);

    g_autoptr(cJSON) named = named_files(workload), identity = cJSON_CreateArray(),
                     others = cJSON_CreateArray();
    Survey survey = {.named = named, .code = identity, .others = others};
    survey_folder(&survey, g_environ_getenv(workload->environment, "CKX_VARIANT_DIR"));
    /* A program's copy and a revision's checkout are the variant's own; the caller's is not. */
    if (text_after(workload->cwd, workload->dir))
        survey_folder(&survey, workload->cwd);
    /* Beside linked code, the rest is objects and logs. Without any, all of it may matter. */
    JSON_EACH (path, survey.linked.file ? NULL : others) {
        g_autofree char *sum = hash_file(path->valuestring, NULL);
        json_push_text(identity, sum ? sum : path->valuestring);
    }
    if (!json_first(identity))
        return;
    add_invocation(identity, workload);

    Sizes sizes = survey.started.file ? survey.started : survey.linked;
    candidate->code = hash_json(identity);
    if (sizes.file) {
        candidate->code_size = sizes.code;
        candidate->binary_size = sizes.file;
    }
}
