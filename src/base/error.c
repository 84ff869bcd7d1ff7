#include "base/error.h"

#include <errno.h>
#include <string.h>

G_DEFINE_QUARK(ckx_error, ckx_error)

#define FORMAT_ARGUMENTS(text, format)                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *(text) = g_strdup_vprintf(format, arguments);                                 \
    va_end(arguments)

void error_set(GError **err, CkxCode code, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    g_set_error_literal(err, CKX_ERROR, (int)code, text);
}

void error_set_errno(GError **err, const char *format, ...)
{
    int cause = errno;
    FORMAT_ARGUMENTS(text, format);
    g_set_error(err, CKX_ERROR, CKX_FAILED, "%s: %s", text, strerror(cause));
}

void error_append(GError **err, const char *format, ...)
{
    if (!err || !*err)
        return;
    FORMAT_ARGUMENTS(text, format);
    g_autofree char *before = (*err)->message;
    (*err)->message = g_strconcat(before, text, NULL);
}

CkxCode error_code(const GError *error)
{
    return error->domain == CKX_ERROR ? (CkxCode)error->code : CKX_FAILED;
}

bool tells_of_full_disk(const char *message)
{
    return message && (strstr(message, strerror(ENOSPC)) || strstr(message, g_strerror(EDQUOT)));
}
