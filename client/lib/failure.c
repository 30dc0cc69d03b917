#include "client/lib/failure.h"

#include <stdarg.h>
#include <stdio.h>

bool
fail_for_now(struct failure *failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->cause, sizeof failure->cause, format, arguments);
    va_end(arguments);
    failure->lasting = false;
    return false;
}

bool
fail_for_good(struct failure *failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->cause, sizeof failure->cause, format, arguments);
    va_end(arguments);
    failure->lasting = true;
    return false;
}
