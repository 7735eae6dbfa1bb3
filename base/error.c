#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

PP_PRINTF(3, 0) static void format_printable(char *out, size_t size, const char *format, va_list arguments)
{
    char raw[1024];
    vsnprintf(raw, sizeof raw, format, arguments);
    pp_text_printable(out, size, raw);
}

bool pp_fail(pp_error *err, enum pp_status code, const char *format, ...)
{
    if (!err)
        return false;
    va_list arguments;
    va_start(arguments, format);
    format_printable(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->code = code;
    err->hint[0] = '\0';
    return false;
}

bool pp_hint(pp_error *err, const char *format, ...)
{
    if (!err)
        return false;
    va_list arguments;
    va_start(arguments, format);
    format_printable(err->hint, sizeof err->hint, format, arguments);
    va_end(arguments);
    return false;
}

bool pp_fail_memory(pp_error *err)
{
    return pp_fail(err, PP_E_MEMORY, "out of memory");
}

bool pp_pass_on(pp_error *err, const pp_error *cause)
{
    if (err)
        *err = *cause;
    return false;
}
