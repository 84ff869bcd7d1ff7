#include "import/harness/documents.h"

#include <string.h>

#include "base/json_parse.h"
#include "base/text.h"

#define BLANKS " \t\r\n"

typedef struct {
    const char *next, *end;
    const char *counted; /* how far `line` has been counted */
    long line;
    bool found;
} Search;

static Search search_in(const ImportInput *input)
{
    return (Search){input->text, input->text + input->length, input->text, 1, false};
}

/* Chatter has brackets too, as in [INFO], [ 50%] and {name}. */
static bool opens_document(const char *p)
{
    if (*p != '{' && *p != '[')
        return false;

    char first = p[1 + strspn(p + 1, BLANKS)];
    return first == '"' || (*p == '[' && (first == '{' || first == '['));
}

/* After the bracket that closes it, or where it plainly breaks off. */
static const char *end_of_document(const char *p, const char *end, bool *closed)
{
    bool quoted = false;

    for (long depth = 0; p < end; p++) {
        if (quoted && *p == '\n')
            return p;
        if (quoted && *p == '\\' && p + 1 < end)
            p++;
        else if (*p == '"')
            quoted = !quoted;
        else if (!quoted && (*p == '{' || *p == '['))
            depth++;
        else if (!quoted && (*p == '}' || *p == ']') && !--depth)
            *closed = true;
        if (*closed)
            return p + 1;
    }
    return end;
}

/* The next that has the marker. NULL at the end, or with an error if it does not parse. */
static cJSON *next_document(Search *search, const char *marker, GError **err)
{
    while (search->next < search->end && *search->next) {
        const char *start = search->next + strspn(search->next, BLANKS TEXT_BYTE_ORDER_MARK);
        if (!opens_document(start)) {
            search->next = start + strcspn(start, "\r\n");
            /* A document may start where a line of progress was left unfinished. */
            if (search->next - start > 1 && search->next[-1] == '{')
                search->next--;
            continue;
        }

        bool closed = false;
        search->next = end_of_document(start, search->end, &closed);
        /* One that was cut short may have lost its marker. */
        if ((closed || !search->found) &&
            !memmem(start, search->next - start, marker, strlen(marker)))
            continue;
        search->found = true;
        for (; search->counted < start; search->counted++)
            search->line += *search->counted == '\n';

        g_autofree char *origin = g_strdup_printf("the JSON from line %ld", search->line);
        return json_parse(start, search->next - start, origin, err);
    }
    return NULL;
}

bool documents_recognise(const DocumentKind *kind, const ImportInput *input)
{
    if (input->json)
        return kind->matches(input->json);
    if (!memmem(input->text, input->length, kind->marker, strlen(kind->marker)))
        return false;

    Search search = search_in(input);
    g_autoptr(GError) broken = NULL;
    g_autoptr(cJSON) first = next_document(&search, kind->marker, &broken);
    /* Of a text that starts like JSON, the caller has the better message. */
    return first ? kind->matches(first) : broken && !input->starts_like_json;
}

static cJSON *next_of_kind(Suite *suite, Search *search, const DocumentKind *kind)
{
    cJSON *document = suite->error ? NULL : next_document(search, kind->marker, &suite->error);

    suite->variant = NULL;
    suite->line = search->line;
    if (document && !kind->matches(document))
        suite_fail(suite, "this document is not of the same format as the first");
    return document;
}

bool documents_read(const DocumentKind *kind, Importer *importer, const ImportInput *input,
                    GError **err)
{
    g_auto(Suite) suite = suite_of(importer);
    Search search = search_in(input);

    if (input->json)
        kind->read(&suite, input->json);
    while (!input->json) {
        g_autoptr(cJSON) document = next_of_kind(&suite, &search, kind);
        if (!document || suite.error)
            break;
        suite_next_process(&suite);
        kind->read(&suite, document);
    }
    return suite_finish(&suite, err);
}

cJSON *documents_gather(const DocumentKind *kind, const ImportInput *input, GError **err)
{
    g_auto(Suite) suite = suite_of(NULL);
    g_autoptr(cJSON) all = cJSON_CreateArray();
    Search search = search_in(input);

    for (;;) {
        g_autoptr(cJSON) document = next_of_kind(&suite, &search, kind);
        if (!document)
            return suite_finish(&suite, err) ? g_steal_pointer(&all) : NULL;
        if (!cJSON_IsArray(document))
            json_push(all, g_steal_pointer(&document));
        JSON_EACH (item, document)
            json_push(all, json_copy(item));
    }
}
