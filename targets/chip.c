#include "targets/chip.h"

#include <inttypes.h>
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

static bool parse_test(struct pp_register_test *test, const char *value, pp_error *err)
{
    struct pp_numbers numbers = {0};
    if (!add_numbers(&numbers, value, err))
        return false;
    if (numbers.count < 3 || numbers.items[0] % 4)
        return pp_fail(err, PP_E_FORMAT, "expected a word's ADDRESS, a MASK, and a VALUE");
    if (!numbers.items[1])
        return pp_fail(err, PP_E_FORMAT, "the MASK has no bits");
    *test = (struct pp_register_test){.address = numbers.items[0], .mask = numbers.items[1]};
    for (size_t i = 2; i < numbers.count; i++) {
        if (numbers.items[i] & ~test->mask)
            return pp_fail(err, PP_E_FORMAT, "the value 0x%" PRIx32 " has bits outside the mask 0x%" PRIx32,
                           numbers.items[i], test->mask);
        test->values.items[test->values.count++] = numbers.items[i];
    }
    return true;
}

static bool read_test(struct pp_chip *chip, void *field, const char *value, pp_error *err)
{
    (void)chip;
    return parse_test(field, value, err);
}

static bool read_block(struct pp_chip *chip, void *field, const char *value, pp_error *err)
{
    (void)chip;
    uint32_t *base = field;
    return (pp_parse_u32(value, base) && *base && *base % 0x1000 == 0) ||
           pp_fail(err, PP_E_FORMAT, "'%s' is not a block's base address, a multiple of 0x1000", value);
}

static bool parse_command(struct pp_register_test *bits, const char *value, pp_error *err)
{
    struct pp_numbers numbers = {0};
    if (!add_numbers(&numbers, value, err))
        return false;
    const uint32_t *items = numbers.items;
    *bits = (struct pp_register_test){.address = items[0], .values = {{items[1], items[2], items[3]}, 3}};
    return (numbers.count == 4 && items[0] % 4 == 0 && items[2] % 4 == 0) ||
           pp_fail(err, PP_E_FORMAT,
                   "expected a word's ADDRESS and VALUE, and the ADDRESS and VALUE that undo it");
}

static bool parse_factor(struct pp_register_test *bits, const char *value, pp_error *err)
{
    if (!add_numbers(&bits->values, value, err))
        return false;
    const uint32_t *items = bits->values.items;
    if (bits->values.count == 2 && items[0] % 4 == 0 && items[1]) {
        bits->address = items[0];
        bits->mask = items[1];
        return true;
    }
    return (bits->values.count == 1 && items[0]) ||
           pp_fail(err, PP_E_FORMAT, "expected a FACTOR, or a word's ADDRESS and the MASK of a field");
}

static bool add_step(struct pp_chip *chip, enum pp_step_purpose purpose, enum pp_step_action action,
                     const char *value, pp_error *err)
{
    if (chip->step_count == PP_COUNT(chip->steps))
        return fail_too_many(chip->step_count, err);
    struct pp_step *step = &chip->steps[chip->step_count++];
    *step = (struct pp_step){.purpose = purpose, .action = action};
    switch (action) {
    case PP_STEP_UNLOCK:
        return read_block(chip, &step->bits.address, value, err);
    case PP_STEP_COMMAND:
        return parse_command(&step->bits, value, err);
    case PP_STEP_MULTIPLY:
    case PP_STEP_DIVIDE:
        return parse_factor(&step->bits, value, err);
    default:
        return parse_test(&step->bits, value, err) &&
               (action != PP_STEP_WRITE || step->bits.values.count == 1 ||
                pp_fail(err, PP_E_FORMAT, "a write takes one VALUE"));
    }
}

static bool read_core_port(struct pp_chip *chip, void *field, const char *value, pp_error *err)
{
    (void)field;
    struct pp_numbers numbers = {0};
    if (!add_numbers(&numbers, value, err))
        return false;
    if (numbers.count < 1 || numbers.count > 2 || (numbers.count == 2 && !(numbers.items[1] & 1)))
        return pp_fail(err, PP_E_FORMAT,
                       "expected an access PORT and, on a multidrop wire, an odd TARGETSEL");
    if (chip->core_count == PP_COUNT(chip->core_ports))
        return fail_too_many(chip->core_count, err);
    chip->core_ports[chip->core_count++] =
        (struct pp_access_port){.number = numbers.items[0], .target_select = numbers.items[1]};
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

#define FIELD(reader, member)                                     \
    .read = (reader), .offset = offsetof(struct pp_chip, member), \
    .size = sizeof(((struct pp_chip *)NULL)->member)
#define STEP(why, what) .purpose = PP_STEP_##why, .action = PP_STEP_##what

static const struct key {
    const char *section, *name;
    bool (*read)(struct pp_chip *chip, void *field, const char *value, pp_error *err); /* NULL for text. */
    size_t offset, size; /* No size for a step. */
    enum pp_step_purpose purpose;
    enum pp_step_action action;
} keys[] = {
    {"chip", "description", FIELD(NULL, description)},
    {"chip", "architecture", FIELD(NULL, architecture)},
    {"chip", "events", FIELD(NULL, events)},
    {"chip", "verified", FIELD(NULL, verified)},
    {"chip", "unconfirmed", FIELD(NULL, unconfirmed)},
    {"chip", "parts", FIELD(read_parts, parts)},
    {"cores", "port", FIELD(read_core_port, core_ports)},
    {"identify", "core", FIELD(read_numbers, cores)},
    {"identify", "designer", FIELD(read_numbers, designers)},
    {"identify", "clone_designer", FIELD(read_numbers, clone_designers)},
    {"identify", "named_designer", FIELD(read_numbers, named_designers)},
    {"identify", "part", FIELD(read_numbers, designer_parts)},
    {"identify", "register", FIELD(read_test, identity)},
    {"swo", "pin", FIELD(NULL, swo_pin)},
    {"swo", "unusable", FIELD(NULL, swo_obstacle)},
    {"swo", "block", FIELD(read_block, swo_block)},
    {"swo", "trace_clock", FIELD(read_frequency, trace_hz)},
    {"swo", "multiply_clock", STEP(FOR_TRACE_CLOCK, MULTIPLY)},
    {"swo", "divide_clock", STEP(FOR_TRACE_CLOCK, DIVIDE)},
    {"swo", "pin_free", STEP(FOR_PIN_CHECK, TEST)},
    {"swo", "take_pin", STEP(FOR_TAKING_PIN, WRITE)},
    {"swo", "require", STEP(FOR_SWO, TEST)},
    {"swo", "unmet", FIELD(NULL, swo_need)},
    {"swo", "write", STEP(FOR_SWO, WRITE)},
    {"swo", "unlock", STEP(FOR_SWO, UNLOCK)},
    {"swo", "command", STEP(FOR_SWO, COMMAND)},
    {"swo", "if", STEP(CONDITION, IF)},
    {"swo", "unless", STEP(CONDITION, UNLESS)},
    {"sleep", "write", STEP(FOR_SLEEP, WRITE)},
    {"sleep", "if", STEP(CONDITION, IF)},
    {"sleep", "unless", STEP(CONDITION, UNLESS)},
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

struct reading {
    struct pp_chip *chip;
    bool given[PP_COUNT(keys)];
    const char *step_section; /* Of the latest step. */
    size_t loose_condition;   /* The number, from 1, of a condition that no step of its section follows. */
    size_t step_to_blame;
};

static void end_section(struct reading *reading)
{
    size_t count = reading->chip->step_count;
    if (!reading->loose_condition && count && reading->chip->steps[count - 1].purpose == PP_STEP_CONDITION)
        reading->loose_condition = count;
}

static bool take_step(struct reading *reading, const struct key *key, const char *value, pp_error *err)
{
    if (strcmp(reading->step_section, key->section) != 0)
        end_section(reading);
    reading->step_section = key->section;
    return add_step(reading->chip, key->purpose, key->action, value, err) &&
           (reading->chip->step_count != reading->step_to_blame ||
            pp_fail(err, PP_E_FORMAT, "no step follows this '%s' in [%s]", key->name, key->section));
}

static bool take_field(struct reading *reading, const struct key *key, const char *value, pp_error *err)
{
    bool adds_up = key->read == read_numbers || key->read == read_parts || key->read == read_core_port;
    if (reading->given[key - keys] && !adds_up)
        return pp_fail(err, PP_E_FORMAT, "'%s' is given twice in [%s]", key->name, key->section);
    reading->given[key - keys] = true;
    char *field = (char *)reading->chip + key->offset;
    if (key->read)
        return *value ? key->read(reading->chip, field, value, err)
                      : pp_fail(err, PP_E_FORMAT, "'%s' has no value", key->name);
    pp_text_printable(field, key->size, value);
    return true;
}

static bool take_value(void *context, const char *section, const char *name, const char *value, pp_error *err)
{
    struct reading *reading = context;
    struct pp_chip *chip = reading->chip;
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
    return nearest->size ? take_field(reading, nearest, value, err) : take_step(reading, nearest, value, err);
}

bool pp_chip_parse(struct pp_chip *chip, const char *family, const char *origin, const char *text,
                   size_t size, pp_error *err)
{
    /* A loose condition shows only after its line, so a second reading stops at it and names the line. */
    struct reading reading = {0};
    do {
        *chip = (struct pp_chip){0};
        reading =
            (struct reading){.chip = chip, .step_section = "", .step_to_blame = reading.loose_condition};
        if (!pp_ini_parse(text, size, origin, take_value, &reading, err))
            return false;
        end_section(&reading);
    } while (reading.loose_condition);
    pp_text_printable(chip->family, sizeof chip->family, family);
    return chip->description[0] || pp_fail(err, PP_E_FORMAT, "%s has no description in [chip]", origin);
}
