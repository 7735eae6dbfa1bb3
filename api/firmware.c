#include "api/firmware.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/path.h"
#include "base/text.h"
#include "formats/recording.h"

static struct pp_symbols *load(const struct pp_options *options, bool live, pp_error *err)
{
    const char *const *paths = options->elf_paths;
    struct pp_symbols *symbols = pp_symbols_new();
    bool ok = symbols || pp_fail_memory(err);
    for (size_t i = 0; ok && paths && paths[i]; i++) {
        ok = i < PP_MAX_RECORDED_ELFS
                 ? pp_symbols_add_elf(symbols, paths[i], err)
                 : pp_fail(err, PP_E_ARGUMENT, "more than %d ELF files", PP_MAX_RECORDED_ELFS);
        ok = ok && (!live || pp_source_check_elf(options->target, pp_symbols_elf(symbols, i), err));
    }
    if (ok)
        return symbols;
    pp_symbols_free(symbols);
    return NULL;
}

bool pp_firmware_is_needed(const struct pp_options *options)
{
    return pp_source_gives_samples(options->target);
}

struct pp_symbols *pp_firmware_load(const struct pp_options *options, pp_error *err)
{
    return load(options, true, err);
}

static struct pp_symbols *load_recorded(const struct pp_recorded_elfs *recorded)
{
    struct pp_symbols *symbols = pp_symbols_new();
    for (size_t i = 0; symbols && i < recorded->count; i++) {
        const struct pp_recorded_elf *elf = &recorded->elfs[i];
        if (!pp_path_is_regular(elf->path) || !pp_symbols_add_elf(symbols, elf->path, NULL) ||
            pp_symbols_code_hash(symbols, i) != elf->code_hash) {
            pp_symbols_free(symbols);
            return NULL;
        }
    }
    return symbols;
}

struct pp_symbols *pp_firmware_load_for(const char *input_path, const struct pp_options *options,
                                        pp_error *err)
{
    struct pp_symbols *symbols = NULL;
    bool named = options->elf_paths && options->elf_paths[0];
    struct pp_recorded_elfs *recorded = options->wants_code && !named ? malloc(sizeof *recorded) : NULL;
    if (recorded && pp_recording_elfs(input_path, recorded, NULL))
        symbols = load_recorded(recorded);
    free(recorded);
    return symbols ? symbols : load(options, false, err);
}

bool pp_firmware_is_elf(const char *path)
{
    char magic[SELFMAG];
    size_t got = 0;
    struct pp_file *file = pp_path_is_regular(path) ? pp_file_open(path, NULL) : NULL;
    if (file)
        pp_file_read(file, magic, sizeof magic, &got, NULL);
    pp_file_close(file);
    return got == sizeof magic && memcmp(magic, ELFMAG, sizeof magic) == 0;
}

static bool add_region(const char *region, struct pp_event_list *events, pp_error *err)
{
    char text[160];
    bool fits = snprintf(text, sizeof text, "%s", region) < (int)sizeof text;
    char *equals = strrchr(text, '=');
    char *dash = equals ? strchr(equals, '-') : NULL;
    uint32_t start = 0;
    uint32_t end = 0;
    if (dash)
        *equals = *dash = '\0';
    if (!fits || !dash || !*pp_text_trim(text) || !pp_parse_u32(pp_text_trim(equals + 1), &start) ||
        !pp_parse_u32(pp_text_trim(dash + 1), &end) || start >= end) {
        pp_fail(err, PP_E_ARGUMENT, "'%.160s' is not a region", region);
        return pp_hint(err,
                       "write it as NAME=START-END, with START below END, like softdevice=0x1000-0x27000");
    }
    pp_event_list_add_text(events, PP_EVENT_REGION, 0, 0, "%s=0x%08" PRIx32 "-0x%08" PRIx32,
                           pp_text_trim(text), start, end);
    return true;
}

bool pp_firmware_regions(const struct pp_options *options, struct pp_event_list *events, pp_error *err)
{
    for (size_t i = 0; options->regions && options->regions[i]; i++)
        if (!add_region(options->regions[i], events, err))
            return false;
    return true;
}
