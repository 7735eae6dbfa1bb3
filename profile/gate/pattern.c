#include "profile/gate/pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/formula.h"
#include "base/text.h"

static bool same_byte(char a, char b, bool any_case)
{
    return any_case ? tolower((unsigned char)a) == tolower((unsigned char)b) : a == b;
}

/* Not fnmatch, to which the brackets and backslashes in names would be syntax. */
static bool fits(const char *pattern, const char *name, size_t length, bool any_case)
{
    const char *end = name + length, *after_star = NULL, *star_took = NULL;
    while (name < end) {
        if (*pattern == ' ') {
            pattern++;
        } else if (*pattern == '*') {
            after_star = ++pattern;
            star_took = name;
        } else if (*name == ' ') {
            name++;
        } else if (*pattern == '?' || same_byte(*pattern, *name, any_case)) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++star_took;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "* ")];
}

static size_t length_before_parameters(const char *name, size_t length)
{
    int depth = 0;
    for (size_t i = length; i-- > 0;) {
        depth += (name[i] == ')') - (name[i] == '(');
        if (name[i] == '(' && depth == 0)
            return i ? i : length;
    }
    return length;
}

bool pp_pattern_fits_function(const char *pattern, const char *name, bool any_case)
{
    size_t length = pp_source_name_length(name);
    /* A name that was copied from a report may be a clone's. */
    char plain[256];
    pp_text_printable(plain, sizeof plain, pattern);
    plain[pp_source_name_length(plain)] = '\0';
    return fits(plain, name, length, any_case) ||
           fits(plain, name, length_before_parameters(name, length), any_case);
}

static bool fits_counter(const char *pattern, const struct pp_reading *reading)
{
    char wanted[256], spelling[PP_COUNT_NAME_SIZE];
    pp_formula_name(wanted, sizeof wanted, pattern);
    char *unit = strrchr(wanted, '@');
    const char *own_unit = strrchr(reading->key, '@') + 1;
    if (unit && !fits(unit + 1, own_unit, strlen(own_unit), true))
        return false;
    if (unit)
        *unit = '\0';
    for (const char *list = reading->aliases; pp_text_next_word(&list, spelling, sizeof spelling);)
        if (fits(wanted, spelling, strlen(spelling), true))
            return true;
    return fits(wanted, reading->name, strlen(reading->name), true);
}

bool pp_pattern_fits(const char *pattern, const struct pp_reading *reading, bool any_case)
{
    switch (reading->subject) {
    case PP_SUBJECT_FUNCTION:
        return pp_pattern_fits_function(pattern, reading->name, any_case);
    case PP_SUBJECT_EXCEPTION:
        return pp_pattern_fits_function(pattern, reading->name, any_case) ||
               fits(pattern, reading->key, strlen(reading->key), any_case);
    case PP_SUBJECT_TASK:
        return fits(pattern, reading->name, strlen(reading->name), any_case);
    case PP_SUBJECT_COUNTER:
        return fits_counter(pattern, reading);
    default:
        return true;
    }
}
