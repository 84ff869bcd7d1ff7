#include "import/chrome/files.h"

#include "base/helper.h"
#include "base/paths.h"
#include "base/text.h"
#include "import/gzip.h"
#include "record/run_files.h"
#include "record/trace_text.h"

#define JAX_SUFFIX ".trace.json.gz"
#define JAX_COPY "perfetto_trace.json.gz"

const StructType chrome_request_type =
    STRUCT_TYPE(ChromeRequest, {FIELD(ChromeRequest, path)}, {FIELD(ChromeRequest, into)});

bool chrome_is_trace_file(const char *path)
{
    g_autoptr(GString) head = fs_is_file(path) ? gzip_read_head(path, TRACE_HEAD_BYTES) : NULL;
    return head && text_starts_chrome_trace(head->str, head->len);
}

/* JAX can write its events a second time, for Perfetto. */
static bool is_copy(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path);
    g_autoptr(GPtrArray) beside = text_equal(fs_last_part(path), JAX_COPY) ? fs_list(dir) : NULL;

    LIST_EACH (const char, name, beside) {
        if (g_str_has_suffix(name, JAX_SUFFIX))
            return true;
    }
    return false;
}

/* A JSON file counts whatever it holds, so that one which is empty or damaged is not passed over.
 */
GPtrArray *chrome_files_in(const char *dir, GError **err)
{
    g_autoptr(GPtrArray) all = fs_list_files(dir, NULL, err);
    GPtrArray *traces = all ? g_ptr_array_new_with_free_func(g_free) : NULL;

    LIST_EACH (const char, name, all) {
        g_autofree char *path = fs_join(dir, name);
        if (run_file_is_stored_at(name) || is_copy(path))
            continue;
        if (g_str_has_suffix(name, ".json") || g_str_has_suffix(name, ".json.gz") ||
            chrome_is_trace_file(path))
            g_ptr_array_add(traces, g_strdup(name));
    }
    return traces;
}

bool chrome_convert(const char *path, const char *into, GError **err)
{
    g_autoptr(ChromeRequest) done =
        helper_call("ckx-chrome", "convert", &chrome_request_type,
                    &(ChromeRequest){(char *)path, (char *)into}, &chrome_request_type, err);
    return done != NULL;
}

/* Not under /tmp, which is often in memory. */
Scratch *chrome_convert_aside(const char *path, GError **err)
{
    g_autofree char *parent = path_in_cache("work");
    g_autoptr(Scratch) dir = scratch_new(parent, err);

    return dir && chrome_convert(path, dir, err) ? g_steal_pointer(&dir) : NULL;
}
