/* boundary.c: what crosses between the caller and the library. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/library/internal.h"
#include "base/array.h"
#include "base/os/locale.h"

enum {
    LARGEST_STRUCT = 4096 /* A larger size was never set. */
};

const char *pp_version(void)
{
    return PP_VERSION;
}

const char *pp_strings_keep(struct pp_strings *strings, const char *text)
{
    if (!text || !*text)
        return text ? "" : NULL;
    uint32_t number;
    if (PP_RESERVE(strings->copies, strings->capacity, strings->numbers.count + 1) &&
        pp_name_table_number(&strings->numbers, text, strlen(text), UINT32_MAX, &number)) {
        if (!strings->copies[number])
            strings->copies[number] = strdup(text);
        if (strings->copies[number])
            return strings->copies[number];
    }
    strings->out_of_memory = true;
    return "";
}

void pp_strings_free(struct pp_strings *strings)
{
    for (size_t i = 0; i < strings->capacity; i++)
        free(strings->copies[i]);
    free(strings->copies);
    pp_name_table_free(&strings->numbers);
}

bool pp_check_given(const void *pointer, const char *name, pp_error *err)
{
    if (!pointer)
        pp_fail(err, PP_E_ARGUMENT, "the %s is NULL", name);
    return pointer;
}

static size_t size_of(const void *theirs)
{
    return *(const size_t *)theirs;
}

bool pp_sized_check(const void *theirs, const char *type, pp_error *err)
{
    if (!pp_check_given(theirs, type, err))
        return false;
    size_t size = size_of(theirs);
    if (size > sizeof size && size <= LARGEST_STRUCT && size % sizeof size == 0)
        return true;
    pp_fail(err, PP_E_ARGUMENT, "the size of the %s is %zu", type, size);
    return pp_hint(err, "begin with `%s x = {.size = sizeof x};`", type);
}

bool pp_sized_take(void *own, size_t own_size, const void *given, const char *type, pp_error *err)
{
    memset(own, 0, own_size);
    if (!given)
        return true;
    if (!pp_sized_check(given, type, err))
        return false;
    memcpy(own, given, PP_MIN(own_size, size_of(given)));
    for (size_t i = own_size; i < size_of(given); i++) {
        if (((const unsigned char *)given)[i]) {
            pp_fail(err, PP_E_UNSUPPORTED, "the %s sets an option that libprobeprof %s does not have", type,
                    PP_VERSION);
            return pp_hint(err, "install the release that the program was built with");
        }
    }
    return true;
}

void pp_sized_give(void *theirs, const void *own, size_t own_size)
{
    size_t size = size_of(theirs);
    memset(theirs, 0, size);
    memcpy(theirs, own, PP_MIN(own_size, size));
    memcpy(theirs, &size, sizeof size);
}

bool pp_narrow_option(uint64_t value, const char *name, uint32_t *narrow, pp_error *err)
{
    *narrow = (uint32_t)value;
    return value <= UINT32_MAX || pp_fail(err, PP_E_ARGUMENT, "%s is %" PRIu64 ", and the limit is %" PRIu32,
                                          name, value, UINT32_MAX);
}

void pp_call_begin(struct pp_call *call)
{
    call->error.code = PP_E_IO;
    call->error.message[0] = call->error.hint[0] = '\0';
    call->outer_locale = pp_locale_enter();
}

int pp_call_end(struct pp_call *call, bool ok, int result, pp_error *error)
{
    pp_locale_leave(call->outer_locale);
    if (ok)
        return result;
    pp_pass_on(error, &call->error);
    return call->error.code;
}
