/*
 * A struct's JSON form as a table with a row for each key, which serves for reading, writing,
 * copying and freeing it. The struct owns all that the rows name.
 *
 *     const StructType part_type = STRUCT_TYPE(
 *         Part, {FIELD(Part, name)}, {FIELD(Part, mean), .omit = true},
 *         {FIELD_LIST(Part, children, part_type)}, {FIELD_EXTRA(Part, extra)});
 */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "base/json.h"

/* A boolean that may be null. */
typedef enum __attribute__((packed)) { MAYBE_UNKNOWN, MAYBE_NO, MAYBE_YES } Maybe;

typedef enum {
    KIND_TEXT,    /* char *, or with FIELD_BORROWED a const char * */
    KIND_NUMBER,  /* double: NaN unless it is set, which is written as null */
    KIND_INT,     /* int */
    KIND_INT64,   /* gint64 */
    KIND_BOOL,    /* bool; CK's "yes" reads as true */
    KIND_MAYBE,   /* Maybe */
    KIND_ENUM,    /* an enum, written by name */
    KIND_WORDS,   /* GStrv; CK's comma-separated string reads as one */
    KIND_TEXTS,   /* GPtrArray of char * */
    KIND_NUMBERS, /* GArray of double */
    KIND_JSON,    /* cJSON *, for keys that are the user's, such as {factor: level} */
    KIND_STRUCT,  /* a pointer to a struct */
    KIND_NESTED,  /* a struct that is a member */
    KIND_INLINE,  /* the same, with its keys among those of the outer one */
    KIND_LIST,    /* GPtrArray of structs */
    KIND_MAP,     /* the same, written as an object: each struct's first row is its key */
    KIND_EXTRA,   /* cJSON *: the members that no row took */
} FieldKind;

typedef struct StructType StructType;

/*
 * Pointers that are NULL are left out when written, unless the row says `null`. A row is kept
 * small, because the loader touches every one at each start.
 */
typedef struct {
    const char *member;
    const char *key; /* if it is not the member's name */
    union {
        const StructType *type;
        const char *const *names; /* of an enum's values, from 0, ending with NULL; "" is none */
    };
    bool (*when)(const void *object); /* written only if this holds */
    int initial;                      /* of an int, a bool or an enum */
    unsigned offset : 16;
    FieldKind kind : 5;
    unsigned shape : 7; /* of base/schema.h: what a value that people wrote must be */
    bool omit : 1;      /* left out while it is initial, NaN, unknown or an empty list */
    bool null : 1;      /* no value is written as null */
    bool bare : 1;      /* a map of structs with two rows is written as {first: second} */
    bool borrowed : 1;  /* never copied or freed; when read, it points into the JSON */
} Field;

struct StructType {
    size_t size;
    const Field *fields;
    void (*clear)(void *object); /* frees members that have no row */
};

#define FIELD_ROWS(...) ((const Field[]){__VA_ARGS__, {0}})
#define STRUCT_TYPE(T, ...)                                                                        \
    {                                                                                              \
        .size = sizeof(T), .fields = FIELD_ROWS(__VA_ARGS__)                                       \
    }

/* clang-format off */
#define FIELD_AT(T, m) .member = #m, .offset = offsetof(T, m)
/* The kind comes from the member's type, so the two cannot disagree. */
#define FIELD(T, m) FIELD_AT(T, m), .kind = _Generic(((T *)0)->m,                                  \
    char *: KIND_TEXT, double: KIND_NUMBER, int: KIND_INT, gint64: KIND_INT64, bool: KIND_BOOL,    \
    Maybe: KIND_MAYBE, GStrv: KIND_WORDS, GPtrArray *: KIND_TEXTS, GArray *: KIND_NUMBERS,         \
    cJSON *: KIND_JSON)
#define FIELD_BORROWED(T, m) FIELD_AT(T, m), .borrowed = true, .kind = _Generic(((T *)0)->m,       \
    const char *: KIND_TEXT, const cJSON *: KIND_JSON)
#define FIELD_ENUM(T, m, n) FIELD_AT(T, m), .names = (n),                                          \
    .kind = _Generic(((T *)0)->m, unsigned: KIND_ENUM, int: KIND_ENUM)
#define FIELD_STRUCT(T, m, t) FIELD_AT(T, m), .type = &(t), .kind = KIND_STRUCT
#define FIELD_NESTED(T, m, t) FIELD_AT(T, m), .type = &(t), .kind = KIND_NESTED
#define FIELD_INLINE(T, m, t) FIELD_AT(T, m), .type = &(t), .kind = KIND_INLINE
#define FIELD_LIST(T, m, t) FIELD_AT(T, m), .type = &(t),                                          \
    .kind = _Generic(((T *)0)->m, GPtrArray *: KIND_LIST)
#define FIELD_MAP(T, m, t) FIELD_AT(T, m), .type = &(t),                                           \
    .kind = _Generic(((T *)0)->m, GPtrArray *: KIND_MAP)
#define FIELD_EXTRA(T, m) FIELD_AT(T, m), .kind = _Generic(((T *)0)->m, cJSON *: KIND_EXTRA)
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and declarators. */
/* Declares NAME_type, and gives NAME_new, NAME_read, NAME_json, NAME_free and g_autoptr(T). */
#define DECLARE_STRUCT(T, name)                                                                    \
    extern const StructType name##_type;                                                           \
    G_GNUC_UNUSED static inline T *name##_new(void)                                                \
    {                                                                                              \
        return struct_new(&name##_type);                                                           \
    }                                                                                              \
    G_GNUC_UNUSED static inline T *name##_read(const cJSON *json)                                  \
    {                                                                                              \
        return struct_read(&name##_type, json);                                                    \
    }                                                                                              \
    G_GNUC_UNUSED static inline cJSON *name##_json(const T *object)                                \
    {                                                                                              \
        return struct_json(&name##_type, object);                                                  \
    }                                                                                              \
    G_GNUC_UNUSED static inline void name##_free(T *object)                                        \
    {                                                                                              \
        struct_free(&name##_type, object);                                                         \
    }                                                                                              \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(T, name##_free)

/* Over a GPtrArray, which may be NULL. */
#define LIST_EACH(T, item, list)                                                                   \
    for (T * item, **item##_at = (T **)list_items(list), **item##_end = (T **)list_end(list);      \
         item##_at != item##_end && (item = *item##_at, true); item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline guint list_length(const GPtrArray *list)
{
    return list ? list->len : 0;
}

void **list_items(const GPtrArray *list);
void **list_end(const GPtrArray *list);
/* Adds to a member's list, which is made if it is NULL. Returns the item. */
void *list_add(GPtrArray **list, void *item);
/* The item of a KIND_MAP, or of any list of structs that start with a text, with this text. */
void *list_find(const GPtrArray *list, const char *name);
bool list_has_text(const GPtrArray *texts, const char *text);
/* Of texts, if the type is NULL. NULL gives NULL. */
GPtrArray *list_copy(const StructType *type, const GPtrArray *list);
/* For a list that no struct owns. */
void list_free(const StructType *type, GPtrArray *list);

void *struct_new(const StructType *type);
void struct_init(const StructType *type, void *object);
void struct_clear(const StructType *type, void *object);
void struct_free(const StructType *type, void *object);
/* Members without a row are copied as they are. NULL gives NULL. */
void *struct_copy(const StructType *type, const void *object);

/*
 * Never fails: a value of the wrong type counts as missing, and stays in `extra`. Check what people
 * wrote first, with base/schema.h. Anything but an object gives a struct with nothing set.
 */
void *struct_read(const StructType *type, const cJSON *json);
/* Replaces the members that the JSON has. */
void struct_read_into(const StructType *type, const cJSON *json, void *object);
/* Keys come in the order of the rows. NULL gives NULL. */
cJSON *struct_json(const StructType *type, const void *object);
/*
 * As printing struct_json, indented, but long lists are never held whole as JSON or as text. The
 * members of `before` and `after`, which may be NULL, go around those of the struct.
 */
void struct_print(FILE *out, const cJSON *before, const StructType *type, const void *object,
                  const cJSON *after);
