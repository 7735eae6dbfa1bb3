#include "targets/cortex_m/identify.h"

#include <inttypes.h>
#include <stdio.h>

#include "targets/catalog.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/registers.h"

static bool fail_no_answer(const struct pp_probe *probe, const char *detail, pp_error *err)
{
    const struct pp_probe_info *info = &probe->info;
    if (info->debug_port_id) {
        pp_fail(err, PP_E_TARGET, "the debug port answers but the core does not, as on a locked chip (%s)",
                detail);
        return pp_hint(
            err, "probeprof never unlocks a chip, because that erases it; a core that is powered down or "
                 "in deep sleep does not answer either");
    }
    pp_fail(err, PP_E_TARGET, "no target answers (%s)", detail);
    if (info->knows_voltage && info->target_millivolts < 1500)
        return pp_hint(err, "the probe measures %.2f V on the target: check the board's power",
                       info->target_millivolts / 1000.0);
    return pp_hint(
        err, "check the board's power and the SWDIO, SWCLK and GND wires; a chip that is locked, in deep "
             "sleep, or using its debug pins for something else does not answer either");
}

static bool check_permissions(struct pp_probe *probe, struct pp_identity *identity, pp_error *err)
{
    uint32_t status;
    pp_error cause;
    if (!pp_probe_read_word(probe, DAUTHSTATUS, &status, &cause))
        return cause.code == PP_E_TARGET || pp_pass_on(err, &cause);
    identity->hides_secure_code = DAUTHSTATUS_SNID(status) == DAUTHSTATUS_FORBIDDEN;
    if (DAUTHSTATUS_NSNID(status) != DAUTHSTATUS_FORBIDDEN)
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "the chip is locked against sampling: it forbids non-invasive debug");
    return pp_hint(err,
                   "probeprof never unlocks a chip, because that erases it; allow debugging in the chip's "
                   "security settings");
}

bool pp_identify_core(struct pp_probe *probe, struct pp_identity *identity, pp_error *err)
{
    *identity = (struct pp_identity){0};
    pp_error cause;
    bool ok = pp_probe_read_word(probe, PP_CPUID, &identity->cpuid, &cause);
    if (!ok && cause.code == PP_E_TARGET && probe->ops->reconnect && probe->ops->reconnect(probe, NULL))
        ok = pp_probe_read_word(probe, PP_CPUID, &identity->cpuid, &cause);
    if (!ok && cause.code == PP_E_TARGET)
        return fail_no_answer(probe, cause.message, err);
    if (!ok)
        return pp_pass_on(err, &cause);
    if (identity->cpuid == 0 || identity->cpuid == UINT32_MAX)
        return fail_no_answer(probe, identity->cpuid ? "CPUID reads all ones" : "CPUID reads 0", err);

    identity->kind = pp_core_kind(identity->cpuid);
    snprintf(identity->core_name, sizeof identity->core_name, "%s r%" PRIu32 "p%" PRIu32, identity->kind.name,
             CPUID_VARIANT(identity->cpuid), CPUID_REVISION(identity->cpuid));
    uint32_t target_id = probe->info.target_id;
    identity->port_designer = (target_id & 0xF00) | (target_id >> 1 & 0x7F);
    identity->port_part = target_id >> 12 & 0xFFFF;
    return !identity->kind.v8 || check_permissions(probe, identity, err);
}

bool pp_identify_designer(struct pp_probe *probe, struct pp_identity *identity, pp_error *err)
{
    enum {
        PIDR4 = 0,
        PIDR0 = 4,
        PIDR1,
        PIDR2,
        CIDR0 = 8,
        CIDR2 = 10,
        CIDR3,
        ID_WORDS,
        USES_JEP106 = 8
    };
    uint32_t table = probe->info.rom_table ? probe->info.rom_table : USUAL_ROM_TABLE;
    uint32_t id[ID_WORDS];
    pp_error cause;
    if (!probe->ops->read(probe, table + ROM_PIDR4, id, ID_WORDS, &cause))
        return cause.code == PP_E_TARGET || pp_pass_on(err, &cause);
    if ((id[CIDR0] & 0xFF) != 0x0D || (id[CIDR2] & 0xFF) != 0x05 || (id[CIDR3] & 0xFF) != 0xB1)
        return true;
    identity->rom_part = (id[PIDR1] & 0xF) << 8 | (id[PIDR0] & 0xFF);
    if (id[PIDR2] & USES_JEP106)
        identity->designer = (id[PIDR4] & 0xF) << 8 | (id[PIDR2] & 7) << 4 | (id[PIDR1] >> 4 & 0xF);
    return true;
}

static bool names_either(const struct pp_numbers *numbers, uint32_t of_port, uint32_t of_rom_table)
{
    return (of_port && pp_numbers_contain(numbers, of_port)) || pp_numbers_contain(numbers, of_rom_table);
}

bool pp_identify_match(struct pp_probe *probe, const struct pp_identity *identity, const struct pp_chip *chip,
                       bool named, enum pp_match *match, char why[96], pp_error *err)
{
    *match = PP_MATCH_NONE;
    uint32_t of_port = identity->port_designer;
    /* Some probes cannot read TARGETID, which may be all that tells the family. */
    bool on_trust = named && !of_port && !chip->identity.values.count;
    bool genuine = (on_trust && identity->designer == DESIGNER_ARM) ||
                   names_either(&chip->designers, of_port, identity->designer) ||
                   (named && (!(chip->designers.count + chip->named_designers.count) ||
                              names_either(&chip->named_designers, of_port, identity->designer)));
    bool other_vendor =
        of_port && of_port != DESIGNER_ARM && !pp_numbers_contain(&chip->clone_designers, of_port);
    if (!genuine && (other_vendor || !pp_numbers_contain(&chip->clone_designers, identity->designer))) {
        snprintf(why, 96, "its %s names designer 0x%03" PRIx32, of_port ? "debug port" : "ROM table",
                 of_port ? of_port : identity->designer);
        return true;
    }
    if (chip->designer_parts.count && !on_trust &&
        !names_either(&chip->designer_parts, identity->port_part, identity->rom_part)) {
        snprintf(why, 96, "its designer's part number is 0x%" PRIx32,
                 of_port ? identity->port_part : identity->rom_part);
        return true;
    }
    if (chip->cores.count && !pp_numbers_contain(&chip->cores, PP_CPUID_PART(identity->cpuid))) {
        snprintf(why, 96, "its core is a %s", identity->core_name);
        return true;
    }
    bool holds;
    uint32_t bits;
    if (!pp_register_test_run(probe, &chip->identity, &holds, &bits, err))
        return false;
    snprintf(why, 96, "its ID register at 0x%08" PRIx32 " gives 0x%" PRIx32, chip->identity.address, bits);
    if (holds)
        *match = genuine ? PP_MATCH_EXACT : PP_MATCH_CLONE;
    return true;
}

/* Families that name a part number go first, so that such a chip is not read at its relatives' addresses. */
bool pp_identify_family(struct pp_probe *probe, const struct pp_identity *identity, struct pp_chip *chip,
                        enum pp_match *best, pp_error *err)
{
    *best = PP_MATCH_NONE;
    size_t count = pp_catalog_count();
    for (size_t i = 0; i < 2 * count && *best != PP_MATCH_EXACT; i++) {
        struct pp_chip candidate;
        enum pp_match match = PP_MATCH_NONE;
        char why[96];
        if (!pp_catalog_chip(i < count ? i : i - count, &candidate, err))
            return false;
        bool has_turn = (candidate.designer_parts.count > 0) == (i < count) && !candidate.architecture[0];
        if (has_turn && !pp_identify_match(probe, identity, &candidate, false, &match, why, err))
            return false;
        if (match > *best) {
            *best = match;
            *chip = candidate;
        }
    }
    return true;
}
