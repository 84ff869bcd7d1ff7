#include "search/product.h"

#include <link.h>
#include <string.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/text.h"
#include "run/workload.h"

typedef struct {
    const guchar *bytes;
    size_t length;
} Image;

static bool holds(Image image, guint64 offset, guint64 length)
{
    return offset <= image.length && length <= image.length - offset;
}

/* A program or shared library of this machine's kind. */
static bool read_linked_header(Image image, ElfW(Ehdr) * header)
{
    if (!holds(image, 0, sizeof *header))
        return false;
    memcpy(header, image.bytes, sizeof *header);
    return !memcmp(header->e_ident, ELFMAG, SELFMAG) && header->e_ehsize == sizeof *header &&
           (header->e_type == ET_EXEC || header->e_type == ET_DYN) && header->e_shnum &&
           holds(image, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))) &&
           holds(image, header->e_phoff, header->e_phnum * sizeof(ElfW(Phdr)));
}

/*
 * The digest of what is loaded, or NULL if the file is not linked code. Debugging information
 * names the flags, and the build's id follows from it, so whole files differ where no code does.
 */
static char *hash_code(const char *path, double *size)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    Image image = {file ? (const guchar *)g_mapped_file_get_contents(file) : NULL,
                   file ? g_mapped_file_get_length(file) : 0};
    ElfW(Ehdr) header;

    if (!image.bytes || !read_linked_header(image, &header))
        return NULL;

    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, image.bytes + header.e_phoff,
                      (gssize)(header.e_phnum * sizeof(ElfW(Phdr))));
    for (size_t i = 0; i < header.e_shnum; i++) {
        ElfW(Shdr) section;
        memcpy(&section, image.bytes + header.e_shoff + i * sizeof section, sizeof section);
        if (!(section.sh_flags & SHF_ALLOC) || section.sh_type == SHT_NOBITS)
            continue;
        if (!holds(image, section.sh_offset, section.sh_size))
            return NULL;
        *size += (double)section.sh_size;
        if (section.sh_type != SHT_NOTE)
            g_checksum_update(sum, image.bytes + section.sh_offset, (gssize)section.sh_size);
    }
    return g_strdup(g_checksum_get_string(sum));
}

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
        Sizes sizes = {0, (double)fs_size(path)};
        g_autofree char *sum = hash_code(path, &sizes.code);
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
        g_autofree char *value = text_equal(setting->string, "prepare")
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
