#include <caffe/base.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Names from users' files may hold control characters, and a message has to stay one line. */
static void format_line(CaffeError *err, const char *format, va_list args)
{
    vsnprintf(err->message, sizeof err->message, format, args);
    for (char *c = err->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
}

static void set_once(CaffeError *err, CaffeStatus status, const char *format, va_list args)
{
    if (err->status != CAFFE_OK)
        return;
    err->status = status;
    format_line(err, format, args);
}

bool caffe_fail(CaffeError *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_once(err, CAFFE_FAILED, format, args);
    va_end(args);
    return false;
}

bool caffe_unavailable(CaffeError *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_once(err, CAFFE_UNAVAILABLE, format, args);
    va_end(args);
    return false;
}

bool caffe_prefix_error(CaffeError *err, const char *format, ...)
{
    CaffeError cause = *err;
    va_list args;
    va_start(args, format);
    format_line(err, format, args);
    va_end(args);

    size_t used = strlen(err->message);
    size_t length = strnlen(cause.message, sizeof err->message - used - 1);
    memcpy(err->message + used, cause.message, length);
    err->message[used + length] = '\0';
    return false;
}
