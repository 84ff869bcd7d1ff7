#include "run/same_arrays.h"

#include <math.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/text.h"
#include "run/npy.h"

#define ARRAYS_DIR "arrays"
#define LEAST_MASK 1e4

static GMappedFile *map_array(const char *path, Npy *array, GError **err)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);

    if (!file) {
        error_set(err, CKX_FAILED, "it cannot be read");
        return NULL;
    }
    return npy_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), array, err)
               ? g_steal_pointer(&file)
               : NULL;
}

/* Two programs that both gave nothing but NaN would otherwise agree. */
static bool check_is_result(const char *path, size_t *values, GError **err)
{
    Npy array;
    g_autoptr(GMappedFile) file = map_array(path, &array, err);

    if (!file)
        return false;
    *values += array.count;
    for (size_t i = 0; i < array.count; i++) {
        if (isfinite(npy_at(&array, i)))
            return true;
    }
    return !array.count || fail(err, "none of its values is finite");
}

bool arrays_collect(const Workload *workload, const WrittenFiles *watched, char **fault,
                    GError **err)
{
    g_autoptr(GPtrArray) paths = written_files_list(watched);
    g_autofree char *dir = fs_join(workload->dir, ARRAYS_DIR);
    size_t values = 0;

    if (!fs_remove_tree(dir, err))
        return false;
    if (!paths->len)
        *fault = g_strdup("it wrote no file that matches --same_arrays");
    LIST_EACH (const char, path, paths) {
        const char *name = written_file_name(workload, path);
        g_autofree char *copy = fs_join(dir, name), *folder = g_path_get_dirname(copy);
        g_autoptr(GError) unfit = NULL;
        if (fs_exists(copy) || !check_is_result(path, &values, &unfit)) {
            *fault = g_strdup_printf("--same_arrays: %s: %s", name,
                                     unfit ? unfit->message : "two files have that name");
            return true;
        }
        if (!fs_make_dirs(folder, err) || !fs_copy_file(path, copy, err))
            return false;
    }
    if (paths->len && !values)
        *fault = g_strdup("--same_arrays: all its arrays are empty");
    return true;
}

static GPtrArray *array_names(const Workload *workload)
{
    g_autofree char *dir = fs_join(workload->dir, ARRAYS_DIR);
    GPtrArray *names = fs_list_files(dir, NULL, NULL);

    return names ? names : g_ptr_array_new();
}

bool arrays_exist(const Workload *workload)
{
    g_autoptr(GPtrArray) names = array_names(workload);
    return names->len > 0;
}

char *arrays_digest(const Workload *workload)
{
    g_autoptr(GPtrArray) names = array_names(workload);
    g_autoptr(GChecksum) all = g_checksum_new(G_CHECKSUM_SHA256);

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(workload->dir, ARRAYS_DIR, name),
                        *sum = hash_file(path, NULL);
        if (!sum)
            return NULL;
        g_checksum_update(all, (const guchar *)sum, -1);
    }
    return g_strdup(g_checksum_get_string(all));
}

/* A sum that comes out near zero has the rounding errors of its terms, so this is the least scale.
 * A mask's huge constants are no such terms. */
static long double typical_size(const Npy *array, const Npy *other)
{
    long double sum = 0;
    size_t finite = 0;

    for (size_t i = 0; i < array->count; i++) {
        long double value = npy_at(array, i);
        if (isfinite(value) && !(fabsl(value) >= LEAST_MASK && value == npy_at(other, i))) {
            sum += fabsl(value);
            finite++;
        }
    }
    return finite ? sum / finite : 0;
}

/* As a fraction of their size. NaN agrees only with NaN, and an infinity with itself. */
static long double distance(long double a, long double b, long double typical)
{
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isfinite(a) && isfinite(b) ? fabsl(a - b) / MAX(typical, MAX(fabsl(a), fabsl(b)))
                                      : INFINITY;
}

static char *value_text(const Npy *array, size_t index)
{
    long double value = npy_at(array, index);

    return array->kind == 'f' ? g_strdup_printf("%.*Lg", array->item_size == 8 ? 17 : 9, value)
                              : g_strdup_printf("%.0Lf", value);
}

static char *values_difference(const Npy *expected, const Npy *actual, double tolerance,
                               const char *whose)
{
    long double typical = typical_size(expected, actual), largest = 0;
    /* Rounding does not change a label or a count. */
    bool whole = expected->kind != 'f' && actual->kind != 'f';
    size_t differing = 0, worst = 0;

    for (size_t i = 0; i < expected->count; i++) {
        long double apart = distance(npy_at(expected, i), npy_at(actual, i), typical);
        differing += apart > (whole ? 0 : tolerance);
        if (apart > largest) {
            largest = apart;
            worst = i;
        }
    }
    if (!differing)
        return NULL;

    g_autofree char *place = npy_index_text(actual, worst), *got = value_text(actual, worst),
                    *wanted = value_text(expected, worst),
                    *bound = whole
                                 ? g_strdup("")
                                 : g_strdup_printf(" by more than --array_tolerance=%g", tolerance);
    return g_strdup_printf("%s is %s where %s has %s; %zu of %zu values differ%s", place, got,
                           whose, wanted, differing, expected->count, bound);
}

static char *file_difference(const char *expected_path, const char *actual_path, double tolerance,
                             const char *whose)
{
    Npy expected, actual;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) first = map_array(expected_path, &expected, &failure),
                           second = first ? map_array(actual_path, &actual, &failure) : NULL;

    if (!second)
        return g_strconcat(" could not be compared: ", failure->message, NULL);

    g_autofree char *wanted = npy_shape_text(&expected), *got = npy_shape_text(&actual);
    return text_equal(wanted, got)
               ? values_difference(&expected, &actual, tolerance, whose)
               : g_strdup_printf(" has the shape %s where %s has %s", got, whose, wanted);
}

static const char *first_not_in(const GPtrArray *names, const GPtrArray *others)
{
    LIST_EACH (const char, name, names) {
        if (!list_has_text(others, name))
            return name;
    }
    return NULL;
}

char *arrays_difference(const Workload *expected, const Workload *actual, const char *whose)
{
    g_autoptr(GPtrArray) wanted = array_names(expected), got = array_names(actual);
    /* One file each needs no name to be paired. */
    bool by_name = wanted->len != 1 || got->len != 1;
    const char *missing = by_name ? first_not_in(wanted, got) : NULL,
               *extra = by_name ? first_not_in(got, wanted) : NULL;

    if (missing)
        return g_strdup_printf("it did not write %s, which %s did", missing, whose);
    if (extra)
        return g_strdup_printf("it wrote %s, which %s did not", extra, whose);
    for (guint i = 0; i < got->len; i++) {
        g_autofree char *first = fs_join(expected->dir, ARRAYS_DIR, wanted->pdata[i]),
                        *second = fs_join(actual->dir, ARRAYS_DIR, got->pdata[i]),
                        *difference =
                            file_difference(first, second, actual->plan->array_tolerance, whose);
        if (difference)
            return g_strconcat(got->pdata[i], difference, NULL);
    }
    return NULL;
}
