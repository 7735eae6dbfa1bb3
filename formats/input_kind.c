#include <string.h>

#include "base/array.h"
#include "base/utf16.h"
#include "formats/input_reader.h"

enum {
    LOOKED_AT_BYTES = 4096,
};

static const struct {
    const char *magic, *kind;
} kinds[] = {
    {"\177ELF", "an ELF file"},
    {"!<arch>\n", "a static library"},
    {"PK\003\004", "a zip archive"},
    {"\037\213\010", "a gzip archive"},
    {"\050\265\057\375", "a zstd archive"},
    {"\3757zXZ", "an xz archive"},
    {"\211PNG", "a PNG picture"},
    {"\377\330\377", "a JPEG picture"},
    {"%PDF-", "a PDF document"},
    {"gmon", "a gprof profile"},
    {"PERFILE2", "a Linux perf recording"},
};

/* Whether nearly every byte could be part of a text in ASCII, UTF-8 or a one-byte code page. */
static bool is_text(const uint8_t *bytes, size_t size)
{
    size_t beyond_ascii = 0, controls = 0;
    bool has_header = false;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] < ' ' && (bytes[i] == '\0' || !strchr("\t\n\f\r\033", bytes[i])))
            controls++;
        beyond_ascii += bytes[i] > '~';
        if (bytes[i] == '\n' && !has_header) /* That may be in any script. */
            beyond_ascii = 0;
        has_header |= bytes[i] == '\n';
    }
    return beyond_ascii * 4 <= size && controls * 200 <= size;
}

static bool begins_with(const uint8_t *head, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(head, magic, strlen(magic)) == 0;
}

static const char *kind_by_magic(const uint8_t *head, size_t size)
{
    for (size_t i = 0; i < PP_COUNT(kinds); i++) {
        if (begins_with(head, size, kinds[i].magic))
            return kinds[i].kind;
    }
    return NULL;
}

/* UTF-16 text has few control characters, and in any language the digits and line ends are ASCII. */
static bool is_utf16(const uint8_t *head, size_t size)
{
    bool big_endian = false;
    if (!pp_utf16_has_mark(head, size, &big_endian))
        return false;
    size_t ascii = 0;
    for (size_t i = 2; i + 1 < size; i += 2)
        ascii += head[i + !big_endian] == 0 && is_text(head + i + big_endian, 1);
    return ascii * 4 + 2 >= size;
}

bool pp_input_is_text(const uint8_t *head, size_t size)
{
    size = PP_MIN(size, LOOKED_AT_BYTES);
    return !kind_by_magic(head, size) &&
           (is_utf16(head, size) || begins_with(head, size, "\357\273\277") || is_text(head, size));
}

const char *pp_input_other_kind(const uint8_t *head, size_t size)
{
    return pp_input_is_text(head, size) ? "a text file" : kind_by_magic(head, size);
}
