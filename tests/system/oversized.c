/* oversized KIND [ELF]: writes a small file that claims, or unpacks to, more than probeprof's limits. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "formats/recording/chunk.h"
#include "formats/recording/events.h"
#include "tests/formats/wave_files.h"

enum {
    MIB = 1 << 20,
    FUNCTION_RECORD = 1,
    LINES_RECORD = 2,
    ZIP_SIZE_AT = 24, /* In an entry of the list of members. */
};

static void put_chunk(enum pp_chunk_kind kind, uint32_t number, const struct pp_buffer *parts, size_t count,
                      struct pp_buffer *file)
{
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (file->size == 0)
        pp_chunk_put_file_header(file);
    if (!pp_chunk_pack(zstd, (struct pp_chunk_header){.kind = kind, .number = number}, parts, count, file,
                       NULL))
        abort();
    ZSTD_freeCCtx(zstd);
}

static void put_names(unsigned type, uint32_t count, int name_size, struct pp_buffer *file)
{
    struct pp_buffer records = {0}, record = {0};
    for (uint32_t i = 0, chunks = 0; i < count; i++) {
        char name[PP_FIELD_STRING_SIZE] = "";
        if (name_size)
            snprintf(name, sizeof name, "%-*u", name_size, i);
        pp_buffer_clear(&record);
        if (type == FUNCTION_RECORD) {
            pp_put_number(&record, 2 * (uint64_t)i);
            pp_put_number(&record, 2 * (uint64_t)i + 2);
            pp_buffer_append(&record, "\0\0", 2);
        } else {
            pp_put_step(&record, 0, records.size ? 2 : 2 * (uint64_t)i);
            pp_put_number(&record, 1);
        }
        pp_buffer_append(&record, "\1\0", 2);
        pp_put_string(&record, name);
        pp_put_number(&records, type);
        pp_put_block(&records, record.data, record.size);
        if (records.size > PP_CHUNK_MAX_BYTES / 2 || i + 1 == count) {
            put_chunk(PP_CHUNK_NAMES, chunks++, &records, 1, file);
            pp_buffer_clear(&records);
        }
    }
    pp_buffer_free(&records);
    pp_buffer_free(&record);
}

static void put_zeros_as_events(size_t size, struct pp_buffer *file)
{
    struct pp_buffer columns[PP_COLUMNS] = {[PP_COLUMN_KINDS] = {.data = calloc(1, size), .size = size}};
    put_chunk(PP_CHUNK_EVENTS, 0, columns, PP_COLUMNS, file);
    free(columns[PP_COLUMN_KINDS].data);
}

/* Each member with samples says that it has `claimed` bytes. */
static void put_capture(const char *kind, size_t description_size, size_t count, uint32_t claimed,
                        struct pp_buffer *file)
{
    static const char samples[64 * 1024];
    bool is_sigrok = strstr(kind, "sigrok");
    struct pp_buffer text = {0};
    pp_buffer_printf(&text, "[header]\nsamplerate=1 MHz\nprobe1=SWO\n;%*s", (int)description_size, "");
    struct member members[80] = {{.data = text.data, .size = text.size}};
    snprintf(members[0].name, sizeof members[0].name, is_sigrok ? "metadata" : "header");
    for (size_t i = 1; i <= count; i++) {
        members[i] = (struct member){.data = samples, .size = sizeof samples};
        snprintf(members[i].name, sizeof members[i].name, "%s%zu", is_sigrok ? "logic-1-" : "L-1/",
                 i - !is_sigrok);
    }
    write_zip(members, 1 + count, file);
    char *entry = memmem(file->data, file->size, "PK\1\2", 4);
    while ((entry = memmem(entry + 4, (size_t)(file->data + file->size - entry - 4), "PK\1\2", 4)))
        pp_put_le32((uint8_t *)entry + ZIP_SIZE_AT, claimed);
    pp_buffer_free(&text);
}

static void change_sections(const char *kind, struct pp_buffer *file)
{
    const Elf32_Ehdr *header = (const Elf32_Ehdr *)file->data;
    Elf32_Shdr *sections = (Elf32_Shdr *)(file->data + header->e_shoff);
    for (Elf32_Shdr *section = sections + 1; section < sections + header->e_shnum; section++) {
        uint8_t *bytes = (uint8_t *)file->data + section->sh_offset;
        if (strcmp(kind, "elf-section") == 0)
            section->sh_size = UINT32_C(1) << 31;
        else if (strcmp(kind, "elf-overlaps") == 0)
            *section = (Elf32_Shdr){.sh_type = SHT_PROGBITS,
                                    .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                    .sh_addr = (uint32_t)(section - sections) * MIB,
                                    .sh_size = (uint32_t)file->size};
        else if (section->sh_flags & SHF_COMPRESSED)
            pp_put_le32(bytes + offsetof(Elf32_Chdr, ch_size), 1100 * MIB);
        else if (section->sh_type == SHT_PROGBITS && memcmp(bytes, "ZLIB", 4) == 0)
            bytes[7] = 1; /* 4 GiB more, in a big-endian size of eight bytes. */
    }
}

int main(int count, char **words)
{
    const char *kind = count > 1 ? words[1] : "";
    struct pp_buffer file = {0};
    if (strcmp(kind, "ppr-functions") == 0)
        put_names(FUNCTION_RECORD, 260000, 0, &file);
    else if (strcmp(kind, "ppr-lines") == 0)
        put_names(LINES_RECORD, 5000000, 0, &file);
    else if (strcmp(kind, "ppr-texts") == 0)
        put_names(LINES_RECORD, 80000, 4000, &file);
    else if (strcmp(kind, "ppr-chunk") == 0)
        put_zeros_as_events((size_t)300 * MIB, &file);
    else if (strcmp(kind, "ppr-events") == 0)
        put_zeros_as_events(PP_CHUNK_MAX_BYTES - 64, &file);
    else if (strstr(kind, "-unpacked"))
        put_capture(kind, 0, 70, UINT32_MAX - 1, &file);
    else if (strstr(kind, "-member"))
        put_capture(kind, 0, 1, 100, &file);
    else if (strstr(kind, "-description"))
        put_capture(kind, MIB, 0, 0, &file);
    else if (count > 2 && pp_file_load(words[2], SIZE_MAX, &file, NULL))
        change_sections(kind, &file);
    bool ok = file.size > 0 && fwrite(file.data, 1, file.size, stdout) == file.size;
    pp_buffer_free(&file);
    return !ok;
}
