#include "targets/chip.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/ini.h"
#include "base/text.h"

#define SEPARATORS " \t,"

bool pp_numbers_contain(const struct pp_numbers *numbers, uint32_t number)
{
    for (size_t i = 0; i < numbers->count; i++)
        if (numbers->items[i] == number)
            return true;
    return false;
}

/* Copies the next word and moves past it. False at the end. */
static bool next_word(const char **text, char *word, size_t size)
{
    *text += strspn(*text, SEPARATORS);
    size_t length = strcspn(*text, SEPARATORS);
    snprintf(word, size, "%.*s", (int)length, *text);
    *text += length;
    return length;
}

static bool fail_too_many(size_t most, pp_error *err)
{
    return pp_fail(err, PP_E_FORMAT, "too many entries: the limit is %zu", most);
}

static bool add_numbers(struct pp_numbers *numbers, const char *value, pp_error *err)
{
    for (char word[PP_INI_LONGEST_LINE + 1]; next_word(&value, word, sizeof word);) {
        if (numbers->count == PP_COUNT(numbers->items))
            return fail_too_many(numbers->count, err);
        if (!pp_parse_u32(word, &numbers->items[numbers->count++]))
            return pp_fail(err, PP_E_FORMAT, "'%s' is not a 32-bit number", word);
    }
    return true;
}

static bool read_numbers(struct pp_chip *chip, void *field, const char *value, pp_error *err)
{
    (void)chip;
    return add_numbers(field, value, err);
}

static bool read_test(struct pp_chip *chip, void *field, const char *value, pp_error *err)
{
    (void)chip;
    struct pp_numbers numbers = {0};
    if (!add_numbers(&numbers, value, err))
        return false;
    if (numbers.count < 3 || numbers.items[0] % 4)
        return pp_fail(err, PP_E_FORMAT, "expected a word's ADDRESS, a MASK, and one or more VALUES");
    struct pp_register_test *test = field;
    *test = (struct pp_register_test){.address = numbers.items[0], .mask = numbers.items[1]};
    for (size_t i = 2; i < numbers.count; i++)
        test->values.items[test->values.count++] = numbers.items[i];
    return true;
}

static bool read_write(struct pp_chip *chip, void *field, const char *value, pp_error *err)
{
    (void)chip;
    struct pp_numbers numbers = {0};
    if (!add_numbers(&numbers, value, err))
        return false;
    struct pp_register_write write = {numbers.items[0], numbers.items[1], numbers.items[2]};
    if (numbers.count != 3 || write.address % 4 || write.value & ~write.mask)
        return pp_fail(err, PP_E_FORMAT, "expected a word's ADDRESS, a MASK, and a VALUE within the mask");
    struct pp_register_writes *writes = field;
    if (writes->count == PP_COUNT(writes->items))
        return fail_too_many(writes->count, err);
    writes->items[writes->count++] = write;
    return true;
}

static bool read_parts(struct pp_chip *chip, void *field, const char *value, pp_error *err)
{
    (void)field;
    for (char word[PP_CHIP_NAME_SIZE]; next_word(&value, word, sizeof word);) {
        if (chip->part_count == PP_COUNT(chip->parts))
            return fail_too_many(chip->part_count, err);
        pp_text_printable(chip->parts[chip->part_count++], PP_CHIP_NAME_SIZE, word);
    }
    return true;
}

static bool read_frequency(struct pp_chip *chip, void *field, const char *value, pp_error *err)
{
    (void)chip;
    return pp_parse_hz(value, field) ||
           pp_fail(err, PP_E_FORMAT, "'%s' is not a frequency such as 32MHz", value);
}

static bool read_region(struct pp_chip *chip, const char *name, const char *value, pp_error *err)
{
    struct pp_numbers numbers = {0};
    if (!add_numbers(&numbers, value, err))
        return false;
    if (numbers.count != 2 || numbers.items[0] >= numbers.items[1])
        return pp_fail(err, PP_E_FORMAT, "expected a region's START and END");
    if (chip->region_count == PP_COUNT(chip->regions))
        return fail_too_many(chip->region_count, err);
    struct pp_chip_region *region = &chip->regions[chip->region_count++];
    *region = (struct pp_chip_region){.start = numbers.items[0], .end = numbers.items[1]};
    pp_text_printable(region->name, sizeof region->name, name);
    return true;
}

#define FIELD(name) offsetof(struct pp_chip, name), sizeof(((struct pp_chip *)NULL)->name)

static const struct key {
    const char *section, *name;
    bool (*read)(struct pp_chip *chip, void *field, const char *value, pp_error *err); /* NULL for text. */
    size_t offset, size;
} keys[] = {
    {"chip", "description", NULL, FIELD(description)},
    {"chip", "architecture", NULL, FIELD(architecture)},
    {"chip", "events", NULL, FIELD(events)},
    {"chip", "verified", NULL, FIELD(verified)},
    {"chip", "parts", read_parts, FIELD(parts)},
    {"identify", "core", read_numbers, FIELD(cores)},
    {"identify", "designer", read_numbers, FIELD(designers)},
    {"identify", "clone_designer", read_numbers, FIELD(clone_designers)},
    {"identify", "register", read_test, FIELD(identity)},
    {"swo", "pin", NULL, FIELD(swo_pin)},
    {"swo", "pin_free", read_test, FIELD(swo_pin_free)},
    {"swo", "trace_clock", read_frequency, FIELD(trace_hz)},
    {"swo", "write", read_write, FIELD(swo_writes)},
    {"sleep", "write", read_write, FIELD(sleep_writes)},
};

static bool keep_own_key(struct pp_chip *chip, const char *section, const char *name, const char *value,
                         pp_error *err)
{
    size_t room = sizeof chip->own_keys - chip->own_keys_size;
    int length =
        snprintf(chip->own_keys + chip->own_keys_size, room, "%s%c%s%c%s", section, 0, name, 0, value);
    if ((size_t)length >= room)
        return pp_fail(err, PP_E_FORMAT, "too many keys in [%s]", section);
    chip->own_keys_size += (size_t)length + 1;
    return true;
}

bool pp_chip_read_own_keys(const struct pp_chip *chip, pp_ini_handler *handler, void *context, pp_error *err)
{
    for (const char *section = chip->own_keys; section < chip->own_keys + chip->own_keys_size;) {
        const char *name = section + strlen(section) + 1;
        const char *value = name + strlen(name) + 1;
        pp_error cause = {0};
        if (!handler(context, section, name, value, &cause)) {
            pp_fail(err, PP_E_FORMAT, "the file of the %s, '%s' in [%s]: %s", chip->family, name, section,
                    cause.message);
            return pp_hint(err, "%s", cause.hint);
        }
        section = value + strlen(value) + 1;
    }
    return true;
}

static bool take_value(void *context, const char *section, const char *name, const char *value, pp_error *err)
{
    struct pp_chip *chip = context;
    if (chip->architecture[0] && strncasecmp(section, chip->architecture, strlen(chip->architecture)) == 0)
        return keep_own_key(chip, section, name, value, err);
    if (strcmp(section, "memory") == 0)
        return read_region(chip, name, value, err);
    const struct key *nearest = keys;
    size_t least_distance = SIZE_MAX;
    for (const struct key *key = keys; key < keys + PP_COUNT(keys); key++) {
        size_t distance = pp_name_distance(section, key->section) + pp_name_distance(name, key->name);
        if (distance < least_distance) {
            least_distance = distance;
            nearest = key;
        }
    }
    if (least_distance) {
        pp_fail(err, PP_E_FORMAT, "unknown key '%s' in [%s]", name, section);
        return pp_hint(err, "did you mean '%s' in [%s]?", nearest->name, nearest->section);
    }
    char *field = (char *)chip + nearest->offset;
    if (nearest->read)
        return nearest->read(chip, field, value, err);
    pp_text_printable(field, nearest->size, value);
    return true;
}

bool pp_chip_parse(struct pp_chip *chip, const char *family, const char *origin, const char *text,
                   size_t size, pp_error *err)
{
    *chip = (struct pp_chip){0};
    pp_text_printable(chip->family, sizeof chip->family, family);
    if (!pp_ini_parse(text, size, origin, take_value, chip, err))
        return false;
    return chip->description[0] || pp_fail(err, PP_E_FORMAT, "%s has no description in [chip]", origin);
}
