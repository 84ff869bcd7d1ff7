#include "json.h"

/* The length of the UTF-8 sequence of two or more bytes that starts here, or 0 if none does. */
static int sequence_length(const unsigned char *text)
{
    static const unsigned long smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0xC0 || *text > 0xF4)
        return 0;

    int length = *text >= 0xF0 ? 4 : *text >= 0xE0 ? 3 : 2;
    unsigned long code = *text & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    if (code < smallest[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return 0;
    return length;
}

void json_escape(FILE *out, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        int length = sequence_length(c);
        if (length)
            fwrite(c, 1, (size_t)length, out);
        else if (*c >= 0x80)
            fputs("\\ufffd", out);
        else if (*c < ' ' || *c == '"' || *c == '\\')
            fprintf(out, "\\u%04x", *c);
        else
            fputc(*c, out);
        c += length ? length : 1;
    }
}

void json_string(FILE *out, const char *text)
{
    fputc('"', out);
    json_escape(out, text);
    fputc('"', out);
}
