/* This works on the text, since Caffe knows layers and fields that our engine does not. */
#include "bvlc_net.h"

#include <caffe/draft.h>

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { WORD_SIZE = 32, AXES_OF_INPUT_DIM = 4 };

typedef struct {
    FILE *in, *out;
    int batch;
    char field[WORD_SIZE];  /* the last name that was read */
    int depth, input_depth; /* of braces; input_depth is 0 outside an input's description */
    int dims, input_dims;   /* seen in this shape, and in the whole net */
} Editor;

static void copy_through(Editor *editor, int last)
{
    for (int c; (c = getc(editor->in)) != EOF;) {
        putc(c, editor->out);
        if (c == last)
            return;
        if (c == '\\' && last != '\n' && (c = getc(editor->in)) != EOF)
            putc(c, editor->out);
    }
}

static bool is_field(const Editor *editor, const char *name)
{
    return strcmp(editor->field, name) == 0;
}

static bool next_number_is_batch(Editor *editor)
{
    if (is_field(editor, "input_dim"))
        return editor->input_dims++ % AXES_OF_INPUT_DIM == 0;
    if (is_field(editor, "dim") && editor->input_depth)
        return editor->dims++ == 0;
    return is_field(editor, "batch_size");
}

static void copy_word(Editor *editor, int c)
{
    bool number = isdigit(c), replace = number && next_number_is_batch(editor);
    size_t length = 0;

    if (replace)
        fprintf(editor->out, "%d", editor->batch);
    for (; isalnum(c) || c == '_'; c = getc(editor->in)) {
        if (!replace)
            putc(c, editor->out);
        if (!number && length < WORD_SIZE - 1)
            editor->field[length++] = (char)c;
    }
    if (!number)
        editor->field[length] = '\0';
    ungetc(c, editor->in);
}

static void copy_mark(Editor *editor, int c)
{
    putc(c, editor->out);
    if (c == '#' || c == '"' || c == '\'') {
        copy_through(editor, c == '#' ? '\n' : c);
    } else if (c == '{' || c == '<') {
        editor->depth++;
        editor->dims = 0;
        if (is_field(editor, "input_shape") || is_field(editor, "input_param"))
            editor->input_depth = editor->depth;
    } else if ((c == '}' || c == '>') && editor->depth-- == editor->input_depth) {
        editor->input_depth = 0;
    }
}

bool bvlc_net_resize(const char *from, int batch, const char *to, CaffeError *err)
{
    Editor editor = {.in = fopen(from, "r"), .batch = batch};
    CaffeDraft draft;

    if (!editor.in)
        return caffe_fail(err, "cannot read %s: %s", from, strerror(errno));

    bool done = caffe_draft_open(&draft, to, err);
    if (done) {
        editor.out = draft.stream;
        for (int c; (c = getc(editor.in)) != EOF;)
            (isalnum(c) ? copy_word : copy_mark)(&editor, c);
        done = caffe_draft_publish(&draft, err) &&
               (!ferror(editor.in) || caffe_fail(err, "cannot read %s", from));
    }
    fclose(editor.in);
    return done;
}
