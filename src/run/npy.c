#include "run/npy.h"

#include <math.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES (sizeof MAGIC - 1)
#define LONGEST_HEADER 65536

static guint64 unsigned_at(const guchar *bytes, size_t size, bool big_endian)
{
    guint64 value = 0;

    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

/* The header is a Python dictionary. `value` is a pattern with one group. */
static char *header_value(const char *header, const char *key, const char *value)
{
    g_autofree char *pattern = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, value);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool read_type(const char *header, Npy *array, GError **err)
{
    g_autofree char *type =
        header_value(header, "descr", "['\"]([<>|](b1|[iu][1248]|f[248]))['\"]");

    if (!type)
        return fail(err, "it does not hold booleans, integers, or floats of up to 64 bits");
    array->big_endian = type[0] == '>';
    array->kind = type[1];
    array->item_size = (size_t)(type[2] - '0');
    return true;
}

static bool read_shape(const char *header, Npy *array, GError **err)
{
    g_autofree char *order = header_value(header, "fortran_order", "(True|False)"),
                    *shape = header_value(header, "shape", "\\(([0-9, ]*)\\)");

    if (!order || !shape)
        return fail(err, "its header lacks a shape or an order");

    g_auto(GStrv) sizes = g_strsplit(shape, ",", -1);
    array->fortran_order = *order == 'T';
    array->count = 1;
    for (char **text = sizes; *text && (*g_strstrip(*text) || text[1]); text++) {
        guint64 size;
        if (array->rank == NPY_MAX_AXES ||
            !g_ascii_string_to_unsigned(*text, 10, 0, G_MAXSIZE, &size, NULL) ||
            !g_size_checked_mul(&array->count, array->count, (size_t)size))
            return fail(err, "its header has an impossible shape");
        array->shape[array->rank++] = (size_t)size;
    }
    return true;
}

bool npy_parse(const char *bytes, size_t size, Npy *array, GError **err)
{
    if (size < MAGIC_BYTES + 2 || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
        return fail(err, "it is not a .npy file");

    const guchar *version = (const guchar *)bytes + MAGIC_BYTES;
    size_t width = *version == 1 ? 2 : 4, start = MAGIC_BYTES + 2 + width;
    if (*version < 1 || *version > 3)
        return fail(err, "version %d of the .npy format is not supported", *version);

    size_t length = size < start ? 0 : (size_t)unsigned_at(version + 2, width, false);
    if (size < start || length > MIN(size - start, LONGEST_HEADER))
        return fail(err, "its header is cut off or too long");

    g_autofree char *header = g_strndup(bytes + start, length);
    size_t held = size - start - length;
    *array = (Npy){.data = (const guchar *)bytes + start + length};
    if (!read_type(header, array, err) || !read_shape(header, array, err))
        return false;
    return (held % array->item_size == 0 && held / array->item_size == array->count) ||
           fail(err, "its shape has %zu values of %zu bytes, but it holds %zu bytes", array->count,
                array->item_size, held);
}

static size_t stored_place(const Npy *array, size_t index)
{
    size_t place = 0;

    for (int axis = array->rank - 1; axis >= 0; axis--) {
        place = place * array->shape[axis] + index % array->shape[axis];
        index /= array->shape[axis];
    }
    return place;
}

static double from_half(guint64 bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);

    return bits >> 15 ? -size : size;
}

static double from_single(guint64 bits)
{
    float value;

    memcpy(&value, &(guint32){(guint32)bits}, sizeof value);
    return value;
}

static double from_double(guint64 bits)
{
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

long double npy_at(const Npy *array, size_t index)
{
    size_t size = array->item_size,
           place = array->fortran_order ? stored_place(array, index) : index;
    guint64 bits = unsigned_at(array->data + place * size, size, array->big_endian);

    if (array->kind != 'f') {
        static const guint64 sign_bits[] = {
            [1] = 1U << 7, [2] = 1U << 15, [4] = 1U << 31, [8] = 1ULL << 63};
        guint64 sign = array->kind == 'i' ? bits & sign_bits[size] : 0;
        return (long double)(bits - sign) - (long double)sign;
    }
    return size == 2 ? from_half(bits) : size == 4 ? from_single(bits) : from_double(bits);
}

static char *listed(const size_t *numbers, int count, const char *brackets)
{
    GString *text = g_string_new_len(brackets, 1);

    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%zu", i ? ", " : "", numbers[i]);
    return g_string_free(g_string_append(text, brackets + 1), false);
}

char *npy_shape_text(const Npy *array)
{
    return listed(array->shape, array->rank, "()");
}

char *npy_index_text(const Npy *array, size_t index)
{
    size_t place[NPY_MAX_AXES] = {0};

    for (int axis = array->rank - 1; axis >= 0; axis--) {
        place[axis] = index % array->shape[axis];
        index /= array->shape[axis];
    }
    return listed(place, array->rank, "[]");
}
