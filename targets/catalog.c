#include "targets/catalog.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/embedded.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text.h"

enum {
    LARGEST_CHIP_FILE = 64 * 1024
};

extern const struct pp_embedded_file pp_chip_files[];

size_t pp_catalog_count(void)
{
    size_t count = 0;
    while (pp_chip_files[count].name)
        count++;
    return count;
}

bool pp_catalog_chip(size_t index, struct pp_chip *chip, pp_error *err)
{
    const struct pp_embedded_file *file = &pp_chip_files[index];
    return pp_chip_parse(chip, file->name, file->name, file->text, file->size, err);
}

struct search {
    const char *wanted;
    size_t matched_index, matched_length;
    char matched[PP_CHIP_NAME_SIZE], nearest[PP_CHIP_NAME_SIZE];
    size_t least_distance;
};

static void consider(struct search *search, size_t index, const char *name, bool as_prefix)
{
    size_t length = strlen(name);
    bool matches = strncasecmp(search->wanted, name, length) == 0 && (as_prefix || !search->wanted[length]);
    if (matches && length > search->matched_length) {
        search->matched_index = index;
        search->matched_length = length;
        snprintf(search->matched, sizeof search->matched, "%s", name);
    }

    /* A part number's tail, such as the package, is no mistake. */
    char head[PP_CHIP_NAME_SIZE];
    snprintf(head, sizeof head, "%.*s", (int)length, search->wanted);
    size_t whole = pp_name_distance(search->wanted, name);
    size_t distance = PP_MIN(2 * whole, as_prefix ? 2 * pp_name_distance(head, name) + 1 : SIZE_MAX);
    if (distance < search->least_distance) {
        search->least_distance = distance;
        snprintf(search->nearest, sizeof search->nearest, "%s", name);
    }
}

static bool load_file(const char *path, struct pp_chip *chip, char name[PP_CHIP_NAME_SIZE], pp_error *err)
{
    const char *file_name = pp_path_name(path);
    const char *extension = strrchr(file_name, '.');
    snprintf(name, PP_CHIP_NAME_SIZE, "%.*s",
             (int)(extension ? (size_t)(extension - file_name) : strlen(file_name)), file_name);
    pp_text_printable(name, PP_CHIP_NAME_SIZE, name);
    struct pp_buffer text = {0};
    bool ok = pp_file_load(path, LARGEST_CHIP_FILE, &text, err) &&
              pp_chip_parse(chip, name, path, pp_buffer_text(&text), text.size, err);
    pp_buffer_free(&text);
    return ok;
}

bool pp_catalog_target_selects(const char *named, uint32_t *values, size_t size, pp_error *err)
{
    size_t count = 0;
    for (size_t i = 0; i < (named ? 1 : pp_catalog_count()) && count + 1 < size; i++) {
        struct pp_chip chip = {0};
        char name[PP_CHIP_NAME_SIZE];
        if (!(named ? pp_catalog_find(named, &chip, name, err) : pp_catalog_chip(i, &chip, err)))
            return false;
        values[count] = chip.core_ports[0].target_select;
        count += values[count] != 0;
    }
    values[count] = 0;
    return true;
}

bool pp_catalog_find(const char *wanted, struct pp_chip *chip, char name[PP_CHIP_NAME_SIZE], pp_error *err)
{
    const char *extension = strrchr(wanted, '.');
    if (strchr(wanted, '/') || (extension && strcasecmp(extension, ".ini") == 0))
        return load_file(wanted, chip, name, err);
    struct search search = {.wanted = wanted, .least_distance = SIZE_MAX};
    for (size_t i = 0; i < pp_catalog_count(); i++) {
        if (!pp_catalog_chip(i, chip, err))
            return false;
        for (size_t part = 0; part < chip->part_count; part++)
            consider(&search, i, chip->parts[part], true);
        consider(&search, i, chip->family, false);
    }
    if (!search.matched_length) {
        pp_fail(err, PP_E_ARGUMENT, "unknown target '%s'", wanted);
        return pp_hint(err,
                       "did you mean %s? `probeprof list targets` shows all; without --target the chip is "
                       "identified by itself",
                       search.nearest);
    }
    memcpy(name, search.matched, PP_CHIP_NAME_SIZE);
    return pp_catalog_chip(search.matched_index, chip, err);
}
