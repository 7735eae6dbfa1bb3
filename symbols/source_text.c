#include "symbols/source_text.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text.h"

enum {
    MAX_FILE_BYTES = 16 << 20,
    MAX_LINE_BYTES = 1024,
    TAB_COLUMNS = 4,
    BYTE_ORDER_MARK = 0xFEFF,
    REPLACEMENT = 0xFFFD,
};

enum encoding {
    UTF8_OR_LATIN1,
    UTF16_LITTLE,
    UTF16_BIG,
};

struct decoder {
    const uint8_t *next, *end;
    enum encoding encoding;
};

struct line {
    char text[MAX_LINE_BYTES + 8];
    size_t size, columns;
};

/* Without a byte order mark, UTF-16 shows in the zero half of the first character. */
static enum encoding encoding_of(const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return UTF8_OR_LATIN1;
    if ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] != 0 && bytes[1] == 0))
        return UTF16_LITTLE;
    if ((bytes[0] == 0xFE && bytes[1] == 0xFF) || (bytes[0] == 0 && bytes[1] != 0))
        return UTF16_BIG;
    return UTF8_OR_LATIN1;
}

static uint32_t peek_unit(const struct decoder *decoder)
{
    if (decoder->end - decoder->next < 2)
        return REPLACEMENT;
    size_t high = decoder->encoding == UTF16_BIG ? 0 : 1;
    return (uint32_t)decoder->next[high] << 8 | decoder->next[1 - high];
}

static uint32_t next_utf16(struct decoder *decoder)
{
    uint32_t first = peek_unit(decoder);
    decoder->next += PP_MIN(2, decoder->end - decoder->next);
    if (first < 0xD800 || first > 0xDFFF)
        return first;
    uint32_t second = peek_unit(decoder);
    if (first > 0xDBFF || second < 0xDC00 || second > 0xDFFF)
        return REPLACEMENT;
    decoder->next += 2;
    return 0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00);
}

/* A byte that begins no valid UTF-8 is taken for Latin-1, so files edited in both read well too. */
static uint32_t next_utf8(struct decoder *decoder)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = *decoder->next++;
    if (lead < 0xC2 || lead > 0xF4)
        return lead;
    int more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    uint32_t character = lead & 0x3FU >> more;
    for (int i = 0; i < more; i++) {
        if (decoder->end - decoder->next <= i || (decoder->next[i] & 0xC0) != 0x80)
            return lead;
        character = character << 6 | (decoder->next[i] & 0x3FU);
    }
    if (character < least[more] || character > 0x10FFFF || (character >= 0xD800 && character <= 0xDFFF))
        return lead;
    decoder->next += more;
    return character;
}

static void put_character(struct line *line, uint32_t character)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    line->text[line->size++] = (char)(leads[more] | character >> 6 * more);
    while (more-- > 0)
        line->text[line->size++] = (char)(0x80 | (character >> 6 * more & 0x3F));
    line->columns++;
}

static void add_character(struct line *line, uint32_t character)
{
    if (line->size >= MAX_LINE_BYTES || character == BYTE_ORDER_MARK)
        return;
    put_character(line, character == '\t' || character == '\f' ? ' ' : character);
    while (character == '\t' && line->columns % TAB_COLUMNS != 0)
        put_character(line, ' ');
}

static bool end_line(struct pp_source_text *source, struct line *line)
{
    if (!PP_RESERVE(source->starts, source->capacity, source->line_count + 1))
        return false;
    line->text[line->size] = '\0';
    pp_text_printable(line->text, sizeof line->text, line->text);
    source->starts[source->line_count++] = (uint32_t)source->text.size;
    pp_buffer_append(&source->text, line->text, strlen(line->text) + 1);
    line->size = line->columns = 0;
    return !source->text.out_of_memory;
}

/* Compilers end a line at LF, CR LF or a lone CR. */
static bool split(struct pp_source_text *source, const uint8_t *bytes, size_t size)
{
    struct decoder decoder = {bytes, bytes + size, encoding_of(bytes, size)};
    struct line line = {0};
    for (uint32_t previous = 0; decoder.next < decoder.end;) {
        uint32_t character = decoder.encoding == UTF8_OR_LATIN1 ? next_utf8(&decoder) : next_utf16(&decoder);
        if (character == 0)
            return false;
        if (character != '\r' && character != '\n')
            add_character(&line, character);
        else if ((character == '\r' || previous != '\r') && !end_line(source, &line))
            return false;
        previous = character;
    }
    return line.size == 0 || end_line(source, &line);
}

void pp_source_text_load(struct pp_source_text *source, const char *path)
{
    struct pp_buffer contents = {0};
    if (pp_path_is_regular(path) && pp_file_load(path, MAX_FILE_BYTES, &contents, NULL) &&
        !split(source, (const uint8_t *)pp_buffer_text(&contents), contents.size))
        pp_source_text_free(source);
    pp_buffer_free(&contents);
}

void pp_source_text_free(struct pp_source_text *source)
{
    pp_buffer_free(&source->text);
    free(source->starts);
    *source = (struct pp_source_text){0};
}

const char *pp_source_text_line(const struct pp_source_text *source, uint32_t line)
{
    return line >= 1 && line <= source->line_count ? source->text.data + source->starts[line - 1] : NULL;
}
