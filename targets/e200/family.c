#include "targets/e200/family.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

enum {
    LEAST_ONCE_OPCODE = 0x10, /* Below it are the boundary scan's, some of which reset the chip. */
    LEAST_IR_BITS = 5,
    MOST_IR_BITS = 8,
    FASTEST_CORE_HZ = 400000000,
};

static bool read_list(const char *text, uint32_t values[PP_E200_MOST_CORES], size_t *count, pp_error *err)
{
    static const char separators[] = " \t,;";
    for (*count = 0; *(text += strspn(text, separators)); ++*count) {
        int length = (int)strcspn(text, separators);
        char word[PP_INI_LONGEST_LINE + 1];
        snprintf(word, sizeof word, "%.*s", length, text);
        text += length;
        if (*count == PP_E200_MOST_CORES)
            return pp_fail(err, PP_E_FORMAT, "it takes at most %d numbers", PP_E200_MOST_CORES);
        if (!pp_parse_u32(word, &values[*count]))
            return pp_fail(err, PP_E_FORMAT, "'%.40s' is not a number", word);
    }
    return true;
}

static bool read_number(const char *text, uint32_t *value, pp_error *err)
{
    return pp_parse_u32(text, value) || pp_fail(err, PP_E_FORMAT, "'%.40s' is not a number", text);
}

static bool read_either(const char *text, const char *set, const char *clear, bool *flag, pp_error *err)
{
    *flag = strcasecmp(text, set) == 0;
    return *flag || strcasecmp(text, clear) == 0 ||
           pp_fail(err, PP_E_FORMAT, "it is %s or %s, not '%.40s'", set, clear, text);
}

static bool take_key(void *context, const char *section, const char *key, const char *value, pp_error *err)
{
    struct pp_e200_family *family = context;
    if (strcmp(section, "e200") != 0)
        return pp_fail(err, PP_E_FORMAT, "the section is called [e200]");
    if (strcmp(key, "ir_length") == 0)
        return read_number(value, &family->ir_bits, err);
    if (strcmp(key, "once_opcodes") == 0)
        return read_list(value, family->opcodes, &family->core_count, err);
    if (strcmp(key, "pvr") == 0)
        return read_list(value, family->versions, &family->version_count, err);
    if (strcmp(key, "idcode") == 0)
        return read_number(value, &family->idcode, err);
    if (strcmp(key, "clock") == 0)
        return pp_parse_hz(value, &family->most_hz) || pp_fail(err, PP_E_FORMAT, "write it like 264MHz");
    if (strcmp(key, "generation") == 0)
        return read_either(value, "classic", "55nm", &family->classic, err);
    if (strcmp(key, "nexus") == 0)
        return read_either(value, "no", "yes", &family->avoid_nexus, err);
    if (strcmp(key, "experimental") == 0)
        return read_either(value, "yes", "no", &family->experimental, err);
    if (strcmp(key, "core") == 0) {
        pp_text_printable(family->core_name, sizeof family->core_name, value);
        return true;
    }
    pp_fail(err, PP_E_FORMAT, "there is no such key");
    return pp_hint(err,
                   "the keys are ir_length, once_opcodes, generation, core, pvr, idcode, clock, nexus and "
                   "experimental");
}

bool pp_e200_family_read(const struct pp_chip *chip, struct pp_e200_family *family, pp_error *err)
{
    *family = (struct pp_e200_family){.most_hz = FASTEST_CORE_HZ, .core_name = "e200", .experimental = true};
    if (!pp_chip_read_own_keys(chip, take_key, family, err))
        return false;
    if (family->ir_bits < LEAST_IR_BITS || family->ir_bits > MOST_IR_BITS || !family->core_count) {
        pp_fail(err, PP_E_FORMAT,
                "the file of the %s needs once_opcodes, and an ir_length from %d to %d, in [e200]",
                chip->family, LEAST_IR_BITS, MOST_IR_BITS);
        return pp_hint(err,
                       "both are in the JTAGC chapter of the chip's manual; they are never found by trying");
    }
    uint32_t bypass = (1U << family->ir_bits) - 1;
    for (size_t i = 0; i < family->core_count; i++) {
        if (family->opcodes[i] >= LEAST_ONCE_OPCODE && family->opcodes[i] < bypass)
            continue;
        pp_fail(err, PP_E_FORMAT,
                "the file of the %s gives 0x%02" PRIX32 " in once_opcodes, which selects no core",
                chip->family, family->opcodes[i]);
        return pp_hint(err,
                       "these opcodes are from 0x%02X to 0x%02" PRIX32 "; some lower ones reset the chip",
                       LEAST_ONCE_OPCODE, bypass - 1);
    }
    return true;
}
