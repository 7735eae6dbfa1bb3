#include <string.h>

#include "base/array.h"
#include "formats/input_reader.h"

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
    {"<SALEAE>", "a Saleae waveform"},
    {"%%ORBFLOW", "an orbflow capture"},
};

/* Whether every `step`th byte could be part of a text in ASCII, UTF-8 or a one-byte code page. */
static bool is_text(const uint8_t *bytes, size_t size, size_t step)
{
    size_t beyond_ascii = 0;
    for (size_t i = 0; i < size; i += step) {
        if (bytes[i] < ' ' && (bytes[i] == '\0' || !strchr("\t\n\f\r\033", bytes[i])))
            return false;
        beyond_ascii += bytes[i] > '~';
    }
    return beyond_ascii * step * 4 <= size;
}

static bool begins_with(const uint8_t *head, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(head, magic, strlen(magic)) == 0;
}

const char *pp_input_other_kind(const uint8_t *head, size_t size)
{
    for (size_t i = 0; i < PP_COUNT(kinds); i++) {
        if (begins_with(head, size, kinds[i].magic))
            return kinds[i].kind;
    }
    bool utf16 = (begins_with(head, size, "\377\376") && is_text(head + 2, size - 2, 2)) ||
                 (begins_with(head, size, "\376\377") && size > 2 && is_text(head + 3, size - 3, 2));
    return utf16 || begins_with(head, size, "\357\273\277") || is_text(head, size, 1) ? "a text file" : NULL;
}
