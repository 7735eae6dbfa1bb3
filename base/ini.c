#include "base/ini.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

struct parse {
    const char *next, *end;
    int line;
    pp_ini_handler *handler;
    void *context;
    pp_error cause;
    bool failed;
};

/* Text that was copied from a web page has no-break spaces. */
static void copy_with_plain_blanks(char *line, const char *text, int length)
{
    char *out = line;
    for (int i = 0; i < length; i++) {
        bool no_break = i + 1 < length && memcmp(text + i, "\xC2\xA0", 2) == 0;
        i += no_break;
        if (!no_break && (out > line || !isblank((unsigned char)text[i])))
            *out++ = text[i];
        else if (out > line)
            *out++ = ' ';
    }
    *out = '\0';
}

/* Hands inih one line at a time, without the indentation that it would take for a continued value, and
 * without the comment. */
static char *next_line(char *line, int size, void *stream)
{
    struct parse *parse = stream;
    if (parse->failed || parse->next == parse->end)
        return NULL;
    const char *start = parse->next;
    const char *stop = start;
    while (stop < parse->end && *stop != '\n' && *stop != '\r')
        stop++;
    bool crlf = parse->end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n';
    parse->next = stop == parse->end ? stop : stop + 1 + crlf;
    parse->line++;

    while (start < stop && (*start == ' ' || *start == '\t'))
        start++;
    int length = 0;
    while (start + length < stop && start[length] != '#' && start[length] != ';')
        length++;
    if (memchr(start, '\0', (size_t)length))
        parse->failed = !pp_fail(&parse->cause, PP_E_FORMAT, "this is not UTF-8 text; save it as UTF-8");
    else if (length > PP_INI_LONGEST_LINE || length >= size)
        parse->failed =
            !pp_fail(&parse->cause, PP_E_FORMAT, "longer than %d characters", PP_INI_LONGEST_LINE);
    if (parse->failed)
        return NULL;
    copy_with_plain_blanks(line, start, length);
    return line;
}

static const char *lower_case(char *out, size_t size, const char *text)
{
    snprintf(out, size, "%s", text);
    for (char *each = out; *each; each++)
        *each = (char)tolower((unsigned char)*each);
    return pp_text_trim(out);
}

static int take_value(void *user, const char *section, const char *key, const char *value)
{
    struct parse *parse = user;
    char lower_section[PP_INI_LONGEST_LINE + 1];
    char lower_key[PP_INI_LONGEST_LINE + 1];
    parse->failed = !parse->handler(parse->context, lower_case(lower_section, sizeof lower_section, section),
                                    lower_case(lower_key, sizeof lower_key, key), value, &parse->cause);
    return !parse->failed;
}

bool pp_ini_parse(const char *text, size_t size, const char *origin, pp_ini_handler *handler, void *context,
                  pp_error *err)
{
    size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    struct parse parse = {.next = text + mark, .end = text + size, .handler = handler, .context = context};
    int first_bad_line = ini_parse_stream(next_line, &parse, take_value, &parse);
    if (first_bad_line && (!parse.failed || first_bad_line < parse.line))
        return pp_fail(err, PP_E_FORMAT, "%s, line %d: expected [section] or key = value", origin,
                       first_bad_line);
    if (!parse.failed)
        return true;
    pp_fail(err, PP_E_FORMAT, "%s, line %d: %s", origin, parse.line, parse.cause.message);
    return pp_hint(err, "%s", parse.cause.hint);
}
