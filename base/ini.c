#include "base/ini.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/utf16.h"

struct parse {
    const char *next, *end;
    int line;
    char section[PP_INI_LONGEST_LINE + 1];
    bool skips_title;
    pp_ini_reader *reader;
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

/* inih would cut a section's name at 49 bytes or its first bracket, and pass over what follows it. */
static void note_section(struct parse *parse, char *line)
{
    const char *close = strrchr(line, ']');
    if (line[0] != '[' || !close) {
        if (parse->skips_title && !strpbrk(line, "=:%[]"))
            line[0] = '\0';
        return;
    }
    parse->skips_title = false;
    snprintf(parse->section, sizeof parse->section, "%.*s", (int)(close - line - 1), line + 1);
    if (close[1 + strspn(close + 1, " \t")])
        parse->failed = !pp_fail(&parse->cause, PP_E_FORMAT, "a [section] needs a line to itself");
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
    note_section(parse, line);
    return parse->failed ? NULL : line;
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
    (void)section;
    struct pp_ini_entry entry = {pp_text_trim(parse->section), key, value, parse->line};
    parse->failed = !parse->reader(parse->context, &entry, &parse->cause);
    return !parse->failed;
}

static bool parse_utf8(struct parse *parse, const char *text, size_t size, const char *origin, pp_error *err)
{
    parse->next = text + (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    parse->end = text + size;
    int first_bad_line = ini_parse_stream(next_line, parse, take_value, parse);
    if (first_bad_line && (!parse->failed || first_bad_line < parse->line))
        return pp_fail(err, PP_E_FORMAT, "%s, line %d: expected [section] or key = value", origin,
                       first_bad_line);
    if (!parse->failed)
        return true;
    pp_fail(err, PP_E_FORMAT, "%s, line %d: %s", origin, parse->line, parse->cause.message);
    return pp_hint(err, "%s", parse->cause.hint);
}

static bool parse_text(struct parse parse, const char *text, size_t size, const char *origin, pp_error *err)
{
    bool big_endian;
    if (!pp_utf16_has_mark((const uint8_t *)text, size, &big_endian))
        return parse_utf8(&parse, text, size, origin, err);
    uint8_t *utf8 = malloc(2 * size);
    if (!utf8)
        return pp_fail_memory(err);
    size_t used, length = pp_utf16_to_utf8((const uint8_t *)text, size, big_endian, utf8, &used);
    bool ok = parse_utf8(&parse, (const char *)utf8, length, origin, err);
    free(utf8);
    return ok;
}

bool pp_ini_read(const char *text, size_t size, const char *origin, pp_ini_reader *reader, void *context,
                 pp_error *err)
{
    return parse_text((struct parse){.reader = reader, .context = context, .skips_title = true}, text, size,
                      origin, err);
}

static void copy_unquoted(char out[PP_INI_LONGEST_LINE + 1], const char *text)
{
    size_t length = strlen(text);
    size_t quoted = length >= 2 && strchr("\"'", text[0]) && text[length - 1] == text[0];
    snprintf(out, PP_INI_LONGEST_LINE + 1, "%.*s", (int)(length - 2 * quoted), text + quoted);
}

struct lowering {
    pp_ini_handler *handler;
    void *context;
};

static bool read_in_lower_case(void *context, const struct pp_ini_entry *entry, pp_error *err)
{
    const struct lowering *lowering = context;
    char section[PP_INI_LONGEST_LINE + 1], key[PP_INI_LONGEST_LINE + 1], value[PP_INI_LONGEST_LINE + 1];
    copy_unquoted(value, entry->value);
    return lowering->handler(lowering->context, lower_case(section, sizeof section, entry->section),
                             lower_case(key, sizeof key, entry->key), value, err);
}

bool pp_ini_parse(const char *text, size_t size, const char *origin, pp_ini_handler *handler, void *context,
                  pp_error *err)
{
    struct lowering lowering = {handler, context};
    return parse_text((struct parse){.reader = read_in_lower_case, .context = &lowering}, text, size, origin,
                      err);
}
