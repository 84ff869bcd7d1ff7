#include "record/trace_text.h"

static bool has(const char *pattern, const char *text, size_t length)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_match_full(regex, text, (gssize)length, 0, 0, NULL, NULL);
}

bool text_starts_chrome_trace(const char *text, size_t length)
{
    if (has("^(\\xef\\xbb\\xbf)?\\s*+\\{", text, length))
        return has("\"traceEvents\"\\s*+:\\s*+\\[", text, length);
    return has("^(\\xef\\xbb\\xbf)?\\s*+\\[\\s*+\\{", text, length) &&
           has("\"ph\"\\s*+:\\s*+\"[A-Za-z]\"", text, length) &&
           has("\"(ts|dur|pid)\"\\s*+:", text, length);
}
