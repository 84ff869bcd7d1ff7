#include "format/prototxt.h"

#include "format/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 16 << 20, MAX_DEPTH = 32, MAX_FIELDS = 500000, MAX_TOKEN = 1024 };

typedef struct {
    const char *at;
    int line;
    int depth;
    int fields;
    Arena *arena;
    CaffeError *err;
} Parser;

typedef struct {
    char text[MAX_TOKEN];
    size_t length;
} Token;

static bool parse_fields(Parser *p, Field *message, char closer);

/* Returns the next character that means something, without taking it. */
static char peek(Parser *p)
{
    for (;;) {
        if (*p->at == '#')
            p->at += strcspn(p->at, "\n");
        else if (!strncmp(p->at, "\xC2\xA0", 2)) /* a no-break space, pasted from a web page */
            p->at += 2;
        else if (isspace((unsigned char)*p->at))
            p->line += *p->at++ == '\n';
        else
            return *p->at;
    }
}

static bool take(Parser *p, char wanted)
{
    if (peek(p) != wanted)
        return false;
    p->at++;
    return true;
}

static bool expected(Parser *p, const char *what)
{
    if (!peek(p))
        return caffe_fail(p->err, "line %d: expected %s, but the file ends", p->line, what);

    size_t length = strcspn(p->at, "\n");
    return caffe_fail(p->err, "line %d: expected %s, found '%.*s'", p->line, what,
                      length < 24 ? (int)length : 24, p->at);
}

static bool append(Parser *p, Token *token, char c)
{
    if (token->length == MAX_TOKEN)
        return caffe_fail(p->err, "line %d: a name or value is longer than the limit of %d bytes",
                          p->line, MAX_TOKEN);
    token->text[token->length++] = c;
    return true;
}

static const char *keep(Parser *p, const Token *token)
{
    return memcpy(arena_alloc(p->arena, token->length + 1, 1), token->text, token->length);
}

static const char *parse_word(Parser *p, const char *what)
{
    Token token;
    token.length = 0;
    peek(p);
    while (isalnum((unsigned char)*p->at) || (*p->at && strchr("_.+-", *p->at)))
        if (!append(p, &token, *p->at++))
            return NULL;
    if (token.length)
        return keep(p, &token);
    expected(p, what);
    return NULL;
}

static long take_digits(Parser *p, const char *digits, int most, int base)
{
    char text[4] = {0};
    for (int i = 0; i < most && *p->at && strchr(digits, *p->at); i++)
        text[i] = *p->at++;
    return strtol(text, NULL, base);
}

/* The byte that the text after a backslash stands for, or 0 if there is none. */
static char parse_escape(Parser *p)
{
    static const char letters[] = "abfnrtv\\?'\"", meanings[] = "\a\b\f\n\r\t\v\\?'\"";
    const char *letter = *p->at ? strchr(letters, *p->at) : NULL;

    if (letter) {
        p->at++;
        return meanings[letter - letters];
    }
    if (*p->at != 'x')
        return (char)take_digits(p, "01234567", 3, 8);
    p->at++;
    return (char)take_digits(p, "0123456789abcdefABCDEF", 2, 16);
}

static bool parse_quoted(Parser *p, Token *token)
{
    char quote = *p->at++;
    while (*p->at != quote) {
        if (!*p->at || *p->at == '\n')
            return caffe_fail(p->err, "line %d: a string has no closing quote", p->line);
        char c = *p->at++;
        if (c == '\\')
            c = parse_escape(p);
        if (!c)
            return caffe_fail(p->err, "line %d: a string has a bad \\ escape", p->line);
        if (!append(p, token, c))
            return false;
    }
    p->at++;
    return true;
}

static bool at_string(Parser *p)
{
    char c = peek(p);
    return c == '"' || c == '\'';
}

static bool at_message(Parser *p)
{
    char c = peek(p);
    return c == '{' || c == '<';
}

/* Strings that follow each other are one string. */
static const char *parse_string(Parser *p)
{
    Token token;
    token.length = 0;
    while (at_string(p))
        if (!parse_quoted(p, &token))
            return NULL;
    return keep(p, &token);
}

static bool parse_message(Parser *p, Field *field)
{
    if (++p->depth > MAX_DEPTH)
        return caffe_fail(p->err, "line %d: nested deeper than the limit of %d", p->line,
                          MAX_DEPTH);
    bool parsed = parse_fields(p, field, *p->at++ == '{' ? '}' : '>');
    p->depth--;
    return parsed;
}

/* Appends a field to the list that ends at *tail. */
static bool parse_value(Parser *p, const char *name, Field ***tail)
{
    if (++p->fields > MAX_FIELDS)
        return caffe_fail(p->err, "line %d: more than the limit of %d fields", p->line, MAX_FIELDS);

    Field *field = arena_alloc(p->arena, 1, sizeof *field);
    field->name = name;
    field->quoted = at_string(p);
    field->line = p->line;
    **tail = field;
    *tail = &field->next;

    if (at_message(p))
        return parse_message(p, field);
    field->value = field->quoted ? parse_string(p) : parse_word(p, "a value");
    return field->value;
}

static bool parse_list(Parser *p, const char *name, Field ***tail)
{
    if (take(p, ']'))
        return true;
    do {
        if (!parse_value(p, name, tail))
            return false;
    } while (take(p, ','));
    return take(p, ']') || expected(p, "',' or ']'");
}

static bool parse_field(Parser *p, Field ***tail)
{
    if (!isalpha((unsigned char)peek(p)))
        return expected(p, "a field name");
    const char *name = parse_word(p, "a field name");
    if (!name)
        return false;
    if (!take(p, ':') && !at_message(p) && peek(p) != '[')
        return expected(p, "':' or '{' after a field name");
    if (!(take(p, '[') ? parse_list(p, name, tail) : parse_value(p, name, tail)))
        return false;
    if (!take(p, ','))
        take(p, ';');
    return true;
}

static bool parse_fields(Parser *p, Field *message, char closer)
{
    Field **tail = &message->children;
    while (!take(p, closer)) {
        if (!peek(p))
            return caffe_fail(p->err, "line %d: '%s' has no closing '%c'", message->line,
                              message->name, closer);
        if (!parse_field(p, &tail))
            return false;
    }
    return true;
}

const Field *prototxt_read(const char *path, Arena *arena, CaffeError *err)
{
    char *text = text_read(path, MAX_BYTES, err);
    if (!text)
        return NULL;

    Parser parser = {.at = text, .line = 1, .arena = arena, .err = err};
    Field *root = arena_alloc(arena, 1, sizeof *root);
    *root = (Field){.name = "the net", .line = 1};
    bool parsed = parse_fields(&parser, root, '\0');
    free(text);
    return parsed ? root : NULL;
}
