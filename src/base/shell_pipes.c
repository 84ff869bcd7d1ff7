/* Enough of the shell's grammar to know where a stage begins. What it cannot follow has no stages.
 */
#include "base/shell_pipes.h"

#include <string.h>

#include "base/text.h"

#define MAX_DEPTH 100

typedef struct {
    const char *text, *at;
    GArray *stages;
    GPtrArray *documents; /* the words that end the here-documents which start on the next line */
    int depth;
    bool lost, opens_condition;
} Parser;

typedef enum { END_OF_TEXT, END_BRACKET, END_KEYWORD, END_CASE_ITEM } ListEnd;

static ListEnd read_list(Parser *parser);

static void skip_past(Parser *parser, char closer, bool escapes)
{
    for (; *parser->at && *parser->at != closer; parser->at++)
        parser->at += escapes && *parser->at == '\\' && parser->at[1];
    parser->lost |= !*parser->at;
    parser->at += *parser->at != '\0';
}

static void read_piece(Parser *parser, bool quoted);

/* From an opening bracket to after its partner. */
static void skip_brackets(Parser *parser, char open, char close, bool quoted)
{
    int level = 0;

    do {
        level += (*parser->at == open) - (*parser->at == close);
        read_piece(parser, quoted);
    } while (level && *parser->at && !parser->lost);
    parser->lost |= level != 0;
}

static void read_dollar(Parser *parser, bool quoted)
{
    if (text_after(parser->at, "((")) {
        skip_brackets(parser, '(', ')', quoted);
    } else if (*parser->at == '(') {
        parser->at++;
        parser->lost |= read_list(parser) != END_BRACKET;
    } else if (*parser->at == '{') {
        skip_brackets(parser, '{', '}', quoted);
    } else if (*parser->at == '\'' && !quoted) {
        parser->at++;
        skip_past(parser, '\'', true);
    }
}

/* One character, or the whole of what it opens. */
static void read_piece(Parser *parser, bool quoted)
{
    char first = *parser->at++;

    parser->lost |= ++parser->depth > MAX_DEPTH;
    if (first == '\\') {
        parser->at += *parser->at != '\0';
    } else if (first == '`' || (first == '\'' && !quoted)) {
        skip_past(parser, first, first == '`');
    } else if (first == '$' && !parser->lost) {
        read_dollar(parser, quoted);
    } else if (first == '"') {
        while (*parser->at && *parser->at != '"' && !parser->lost)
            read_piece(parser, true);
        skip_past(parser, '"', false);
    }
    parser->depth--;
}

static void skip_blanks(Parser *parser)
{
    while (*parser->at == ' ' || *parser->at == '\t' || text_after(parser->at, "\\\n"))
        parser->at += 1 + (*parser->at == '\\');
    if (*parser->at == '#')
        parser->at += strcspn(parser->at, "\n");
}

static char *read_word(Parser *parser)
{
    const char *start = parser->at;

    while (*parser->at && !strchr(" \t\n;&|()<>", *parser->at) && !parser->lost) {
        if (strchr("@?*+!", *parser->at) && parser->at[1] == '(' && parser->at > start) {
            parser->at++;
            skip_brackets(parser, '(', ')', false);
        } else {
            read_piece(parser, false);
        }
    }
    return g_strndup(start, parser->at - start);
}

static void read_redirection(Parser *parser)
{
    bool is_document = text_after(parser->at, "<<") && parser->at[2] != '<';

    parser->at += *parser->at == '&';
    parser->at += strspn(parser->at, "<>");
    parser->at += *parser->at && strchr(is_document ? "-" : "&|", *parser->at);
    if (!is_document)
        return;
    skip_blanks(parser);

    g_autofree char *word = read_word(parser);
    char *end = g_shell_unquote(word, NULL);
    g_ptr_array_add(parser->documents, end ? end : g_strdup(word));
}

static void read_line_end(Parser *parser)
{
    parser->at++;
    for (guint i = 0; i < parser->documents->len && *parser->at;) {
        const char *line = parser->at + strspn(parser->at, "\t"),
                   *rest = text_after(line, parser->documents->pdata[i]);
        i += rest && (!*rest || *rest == '\n');
        parser->at = line + strcspn(line, "\n");
        parser->at += *parser->at != '\0';
    }
    g_ptr_array_set_size(parser->documents, 0);
}

/* Up to and including `last`, which is a word or a bracket. True if `esac` came first. */
static bool skip_words_through(Parser *parser, const char *last)
{
    for (bool first = true; !parser->lost;) {
        skip_blanks(parser);

        g_autofree char *word = read_word(parser);
        if (text_equal(word, last) || (first && text_equal(word, "esac")))
            return !text_equal(word, last);
        first = first && !*word;
        if (*word)
            continue;
        parser->lost |= !*parser->at;
        if (*parser->at == '\n')
            read_line_end(parser);
        else if (*parser->at && *parser->at++ == *last)
            break;
    }
    return false;
}

static void read_case(Parser *parser)
{
    ListEnd end = END_CASE_ITEM;

    skip_words_through(parser, "in");
    while (end == END_CASE_ITEM && !parser->lost)
        end = skip_words_through(parser, ")") ? END_KEYWORD : read_list(parser);
    parser->lost |= end != END_KEYWORD;
}

/* Where a list is: the start of its current stage, if one has begun, and whether a command may. */
typedef struct {
    const char *start;
    bool at_command;
    guint before_pipeline, before_condition; /* how many stages were known then */
    bool in_condition;
} Position;

static void end_stage(Position *position)
{
    position->start = NULL;
    position->at_command = true;
}

/* False if the word closes the list. */
static bool take_command_word(Parser *parser, Position *position, const char *word)
{
    if (g_strv_contains(WORDS("}", "fi", "done", "esac"), word))
        return false;
    if (g_strv_contains(WORDS("then", "else", "elif", "do", "!", "time"), word)) {
        if (position->in_condition && (text_equal(word, "then") || text_equal(word, "do")))
            g_array_set_size(parser->stages, MIN(parser->stages->len, position->before_condition));
        if (!text_equal(word, "!") && !text_equal(word, "time")) {
            position->in_condition = text_equal(word, "elif");
            position->before_pipeline = position->before_condition = parser->stages->len;
        }
        end_stage(position);
        return true;
    }
    position->at_command = text_equal(word, "function");
    if (position->at_command) {
        skip_blanks(parser);
        g_free(read_word(parser));
    } else if (g_strv_contains(WORDS("{", "if", "while", "until", "for", "select"), word)) {
        parser->opens_condition = g_strv_contains(WORDS("if", "while", "until"), word);
        parser->lost |= read_list(parser) != END_KEYWORD;
        position->at_command = true; /* as in `{ { a; } }`, a closing word may follow at once */
    } else if (text_equal(word, "case")) {
        read_case(parser);
        position->at_command = true;
    } else if (text_equal(word, "[[")) {
        skip_words_through(parser, "]]");
    }
    return true;
}

static void read_separator(Parser *parser, Position *position)
{
    const char *at = parser->at;

    if (*at == '|' && at[1] != '|' && position->start) {
        PipeStage stage = {(guint)(position->start - parser->text), (guint)(at - parser->text)};
        g_array_append_val(parser->stages, stage);
    }
    if (text_after(at, "||") && g_regex_match_simple("\\A\\s*(true|:)\\s*($|[;&|)}])", at + 2,
                                                     G_REGEX_RAW | G_REGEX_MULTILINE, 0))
        g_array_set_size(parser->stages, MIN(parser->stages->len, position->before_pipeline));
    if ((*at != '|' || at[1] == '|') && position->start)
        position->before_pipeline = parser->stages->len;
    if (*at == '\n')
        read_line_end(parser);
    else
        parser->at += *at != ';' && (at[1] == *at || at[1] == '&') ? 2 : 1;
    end_stage(position);
}

static ListEnd read_items(Parser *parser)
{
    Position position = {NULL, true, parser->stages->len, parser->stages->len,
                         parser->opens_condition};

    parser->opens_condition = false;
    for (skip_blanks(parser); *parser->at && !parser->lost; skip_blanks(parser)) {
        const char *at = parser->at;
        if (*at == ')' || text_after(at, ";;") || text_after(at, ";&")) {
            parser->at += *at == ')' ? 1 : text_after(at, ";;&") ? 3 : 2;
            return *at == ')' ? END_BRACKET : END_CASE_ITEM;
        }
        if (strchr("\n;|&", *at) && !text_after(at, "&>")) {
            read_separator(parser, &position);
            continue;
        }
        position.start = position.start ? position.start : at;
        if (text_after(at, "((")) {
            skip_brackets(parser, '(', ')', false);
        } else if (*at == '(') {
            parser->at++;
            parser->lost |= read_list(parser) != END_BRACKET;
            position.at_command = at == parser->text || !strchr("<>=", at[-1]);
        } else if (strchr("<>&", *at)) {
            read_redirection(parser);
            position.at_command = false;
        } else {
            g_autofree char *word = read_word(parser);
            if (position.at_command && !take_command_word(parser, &position, word))
                return END_KEYWORD;
        }
    }
    return END_OF_TEXT;
}

static ListEnd read_list(Parser *parser)
{
    parser->lost |= ++parser->depth > MAX_DEPTH;

    ListEnd end = read_items(parser);
    parser->depth--;
    return end;
}

GArray *shell_pipe_stages(const char *command)
{
    g_autoptr(GPtrArray) documents = g_ptr_array_new_with_free_func(g_free);
    Parser parser = {.text = command,
                     .at = command,
                     .stages = g_array_new(false, false, sizeof(PipeStage)),
                     .documents = documents};

    if (strchr(command, '|') && (read_list(&parser) != END_OF_TEXT || parser.lost))
        g_array_set_size(parser.stages, 0);
    return parser.stages;
}
