#include "probe/opencl/trace/dvdt_read.h"

#include "probe/opencl/trace/dvdt_call.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { CALL_SIZE_LIMIT = 16 << 20, DEPTH_LIMIT = 32 };

static const char MARKER[] = "[dv/dt] <<";

typedef struct {
    const char *path;
    FILE *in;
    int next; /* the character about to be taken, or EOF */
    uint64_t line;
    GString *object;
} Scanner;

static void scanner_clear(Scanner *scanner)
{
    if (scanner->in)
        fclose(scanner->in);
    g_string_free(scanner->object, true);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scanner, scanner_clear)

static int take(Scanner *scanner)
{
    int taken = scanner->next;

    scanner->line += taken == '\n';
    scanner->next = getc_unlocked(scanner->in);
    return taken;
}

static bool take_if(Scanner *scanner, int wanted)
{
    if (scanner->next != wanted)
        return false;
    take(scanner);
    return true;
}

static void skip_space(Scanner *scanner)
{
    while (scanner->next != EOF && g_ascii_isspace(scanner->next))
        take(scanner);
}

static bool fail_here(const Scanner *scanner, const char *cause, GError **err)
{
    if (ferror(scanner->in))
        return fail_errno(err, "cannot read %s", scanner->path);
    return fail(err, "%s:%" PRIu64 ": %s", scanner->path, scanner->line, cause);
}

static void copy_string(Scanner *scanner)
{
    GString *object = scanner->object;

    while (scanner->next != EOF && object->len <= CALL_SIZE_LIMIT) {
        int c = take(scanner);
        g_string_append_c(object, (char)c);
        if (c == '"')
            return;
        if (c == '\\' && scanner->next != EOF)
            g_string_append_c(object, (char)take(scanner));
    }
}

/* Numbers are put in quotes, since cJSON would round them to doubles. */
static void copy_number(Scanner *scanner)
{
    g_string_append_c(scanner->object, '"');
    while (scanner->next > 0 && strchr("0123456789+-.eE", scanner->next) &&
           scanner->object->len <= CALL_SIZE_LIMIT)
        g_string_append_c(scanner->object, (char)take(scanner));
    g_string_append_c(scanner->object, '"');
}

static bool copy_object(Scanner *scanner, GError **err)
{
    int depth = 0;

    if (scanner->next != '{' && scanner->next != EOF)
        return fail_here(scanner, "expected a call, which starts with '{'", err);
    g_string_truncate(scanner->object, 0);
    do {
        if (scanner->next == EOF)
            return fail_here(scanner, "the file ends inside the list of calls", err);
        if (scanner->object->len > CALL_SIZE_LIMIT)
            return fail_here(scanner, "a call is larger than 16 MiB", err);
        if (scanner->next == '-' || g_ascii_isdigit(scanner->next)) {
            copy_number(scanner);
            continue;
        }
        int c = take(scanner);
        g_string_append_c(scanner->object, (char)c);
        if (c == '"')
            copy_string(scanner);
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (depth > DEPTH_LIMIT)
            return fail_here(scanner, "a call is nested more than 32 deep", err);
    } while (depth > 0);
    return true;
}

static bool read_call(Scanner *scanner, TraceSink *sink, GError **err)
{
    uint64_t line = scanner->line;

    if (!copy_object(scanner, err))
        return false;
    g_autofree char *name = dvdt_parse_call(scanner->object->str, scanner->object->len, sink, err);
    if (!name)
        return fail_in(err, "%s:%" PRIu64 ": ", scanner->path, line);
    sink->call.name = name;
    return trace_sink_emit(sink, err);
}

/* Reads a list whose '[' has been taken. */
static bool read_list(Scanner *scanner, TraceSink *sink, GError **err)
{
    sink->summary.processes++;
    skip_space(scanner);
    if (take_if(scanner, ']'))
        return true;
    do {
        skip_space(scanner);
        if (!read_call(scanner, sink, err))
            return false;
        skip_space(scanner);
    } while (take_if(scanner, ','));
    if (scanner->next == EOF)
        return fail_here(scanner, "the file ends inside the list of calls", err);
    return take_if(scanner, ']') || fail_here(scanner, "expected ',' or ']' after a call", err);
}

static bool find_marker(Scanner *scanner, size_t matched)
{
    while (MARKER[matched] && scanner->next != EOF) {
        int c = take(scanner);
        matched = c == MARKER[matched] ? matched + 1 : c == MARKER[0];
    }
    return !MARKER[matched];
}

/* A program's whole output, with a list after a marker for each process that was profiled. */
static bool read_marked_lists(Scanner *scanner, size_t matched, TraceSink *sink, GError **err)
{
    unsigned before = sink->summary.processes;

    for (; find_marker(scanner, matched); matched = 0) {
        skip_space(scanner);
        if (!take_if(scanner, '['))
            return fail_here(scanner, "expected a JSON list after \"[dv/dt] <<\"", err);
        if (!read_list(scanner, sink, err))
            return false;
    }
    return (sink->summary.processes > before && !ferror(scanner->in)) ||
           fail_here(scanner, "not a dvdt-prof trace: no JSON list of calls, and no \"[dv/dt] <<\"",
                     err);
}

bool trace_dvdt_read(const char *path, TraceSink *sink, GError **err)
{
    g_auto(Scanner) scanner = {path, fopen(path, "rbe"), 0, 1, g_string_new(NULL)};
    if (!scanner.in)
        return fail_errno(err, "cannot read %s", path);

    take(&scanner);
    if (scanner.next == 0xff || scanner.next == 0xfe)
        return fail_here(&scanner, "the file is UTF-16 or UTF-32; save it as UTF-8", err);
    for (const char *mark = "\xef\xbb\xbf"; *mark; mark++)
        take_if(&scanner, (unsigned char)*mark);
    skip_space(&scanner);
    if (!take_if(&scanner, '['))
        return read_marked_lists(&scanner, 0, sink, err);
    skip_space(&scanner);
    if (scanner.next != '{' && scanner.next != ']')
        return read_marked_lists(&scanner, 1, sink, err);

    if (!read_list(&scanner, sink, err))
        return false;
    skip_space(&scanner);
    return scanner.next == EOF || fail_here(&scanner, "text follows the list of calls", err);
}
