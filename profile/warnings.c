/* warnings.c: the reasons for doubt that the counts give, joined to those that the source gave. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/warning.h"
#include "profile/summarise.h"

static const double NOTABLE_UNKNOWN_SHARE = 0.05; /* Of the time awake. */
enum {
    NOTABLE_UNKNOWN_SAMPLES = 10
};

struct facts {
    const struct pp_summary *summary;
    const struct pp_estimates *shown, *all_time;
    const struct pp_ledger *ledger;
    const struct pp_notes *notes;
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static int capital(char letter)
{
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}

/* Of the SWO samples that were due. */
static double percent_due(const struct pp_ledger *ledger, uint64_t samples)
{
    uint64_t due = ledger->tallies[PP_SAMPLER_SWO].total + ledger->damaged + ledger->lost_in_chip +
                   ledger->lost_in_probe + ledger->lost_in_host;
    return due ? 100.0 * (double)samples / (double)due : 0;
}

static void write_lost(const struct pp_ledger *ledger, uint64_t samples, struct pp_buffer *out)
{
    double percent = percent_due(ledger, samples);
    pp_buffer_printf(out, "about %" PRIu64 " sample%s (%.*f%%)", samples, plural(samples),
                     percent < 1 ? 3 : 1, percent);
}

static void explain_aliasing(const struct facts *facts, struct pp_buffer *out)
{
    const struct pp_estimates *estimates = facts->shown->aliased ? facts->shown : facts->all_time;
    if (!estimates->aliased || facts->summary->context.kind)
        return;
    size_t affected = 0, worst = 0;
    double worst_error = -1;
    for (size_t unit = 0; unit < facts->ledger->unit_count; unit++) {
        const struct pp_estimate *estimate = &estimates->units[unit];
        /* On this scale an error is as clear in a small share as in a large one. */
        double error = fabs(sqrt(estimate->share.value) - sqrt(estimate->swo_share));
        if (!estimate->from_polling || (estimate->share.value <= 0 && estimate->swo_share <= 0))
            continue;
        affected++;
        if (error > worst_error) {
            worst = unit;
            worst_error = error;
        }
    }
    const struct pp_function *function = facts->ledger->units[worst].function;
    const char *nameless = worst == PP_UNIT_SLEEP ? "sleep" : "unknown code";
    pp_buffer_printf(
        out,
        "The firmware runs in step with the SWO sampling period: %.200s has %.2f%% of the SWO "
        "samples and %.2f%% of the polled ones. The polled samples give %zu share%s instead, and "
        "any others are scaled to fit. Record for longer to narrow the intervals.",
        function ? function->name : nameless, 100 * estimates->units[worst].swo_share,
        100 * estimates->units[worst].share.value, affected, plural(affected));
}

static void explain_unchecked(const struct facts *facts, struct pp_buffer *out)
{
    if (facts->all_time->method != PP_SAMPLER_SWO || facts->all_time->polled_beside ||
        facts->notes->warnings[PP_WARN_ALIASING_UNCHECKED])
        return;
    pp_buffer_printf(out,
                     "No PCs were polled beside SWO, so aliasing could not be checked: code that runs in "
                     "step with the sampling period can read far too high or too low. Compare with a run "
                     "at another --rate.");
}

static void explain_overflow(const struct facts *facts, struct pp_buffer *out)
{
    const struct pp_ledger *ledger = facts->ledger;
    if (!ledger->overflows && !ledger->lost_in_chip)
        return;
    pp_buffer_printf(out, "The SWO link could not carry all that the chip had to send");
    if (ledger->overflows)
        pp_buffer_printf(out, " (%" PRIu64 " overflow%s)", ledger->overflows, plural(ledger->overflows));
    if (ledger->lost_in_chip) {
        pp_buffer_printf(out, ", and ");
        write_lost(ledger, ledger->lost_in_chip, out);
        pp_buffer_printf(out, " never left it.");
    } else {
        pp_buffer_printf(out, "; one overflow can stand for dozens of lost samples.");
    }
    if (!facts->notes->warnings[PP_WARN_OVERFLOW])
        pp_buffer_printf(out, " Sample at a lower --rate, or raise --baud.");
}

static void explain_damage(const struct facts *facts, struct pp_buffer *out)
{
    const struct pp_ledger *ledger = facts->ledger;
    if (!ledger->damaged && !ledger->damaged_bytes)
        return;
    pp_buffer_printf(out, "The SWO stream was damaged: %" PRIu64 " byte%s and ", ledger->damaged_bytes,
                     plural(ledger->damaged_bytes));
    write_lost(ledger, ledger->damaged, out);
    pp_buffer_printf(out, " had to be left out. Check the SWO wire and its ground, or use a lower --baud.");
}

static void explain_probe_loss(const struct facts *facts, struct pp_buffer *out)
{
    if (!facts->ledger->lost_in_probe)
        return;
    pp_buffer_printf(out, "The probe dropped ");
    write_lost(facts->ledger, facts->ledger->lost_in_probe, out);
    pp_buffer_printf(
        out,
        " before they could be fetched. Sample at a lower --rate, or give the probe a USB port of its own.");
}

static void explain_host_loss(const struct facts *facts, struct pp_buffer *out)
{
    uint64_t lost = facts->ledger->lost_in_host;
    if (lost)
        pp_buffer_printf(out,
                         "This computer fell behind and dropped about %" PRIu64
                         " sample%s. Sample at a lower "
                         "--rate, or record to a faster disk.",
                         lost, plural(lost));
}

static void explain_unclocked_sleep(const struct facts *facts, struct pp_buffer *out)
{
    if (facts->all_time->unclocked_share > 0)
        pp_buffer_printf(
            out,
            "The core's clock, and SWO sampling with it, stood still in sleep for %.1f%% of the "
            "time. That time was measured by this computer's clock and added to sleep, so shares "
            "are not samples / total.%s",
            100 * facts->all_time->unclocked_share,
            facts->shown->awake ? "" : " Use --awake for shares of the time awake.");
}

static void explain_weights(const struct facts *facts, struct pp_buffer *out)
{
    const struct pp_ledger_times *times = &facts->all_time->view->times;
    if (facts->all_time->method == PP_SAMPLER_SWO && times->most_weight > times->least_weight)
        pp_buffer_printf(
            out,
            "The sampling rate changed by a factor of %.3g during the run. Each sample is weighted "
            "by the time that it stands for, so shares are not samples / total.",
            times->most_weight / times->least_weight);
}

static void explain_unknown_pcs(const struct facts *facts, struct pp_buffer *out)
{
    const struct pp_summary *summary = facts->summary;
    const struct pp_row *largest = NULL;
    double unknown = 0, awake = 0;
    for (const struct pp_row *row = summary->functions;
         row && row < summary->functions + summary->function_count; row++) {
        awake += row->kind != PP_ROW_SLEEP ? row->share.value : 0;
        unknown += row->kind == PP_ROW_UNKNOWN ? row->share.value : 0;
        largest = !largest && row->kind == PP_ROW_UNKNOWN ? row : largest;
    }
    if (!largest || unknown < NOTABLE_UNKNOWN_SHARE * awake || awake <= 0 ||
        (summary->samples.unknown < NOTABLE_UNKNOWN_SAMPLES && unknown < awake))
        return;
    pp_buffer_printf(out, "%.1f%% of the time awake is in no known function, most of it in %.200s. ",
                     100 * unknown / awake, largest->name);
    if (facts->shown->units[PP_UNIT_FIRST_AREA + PP_AREA_HIDDEN].share.value > unknown / 2)
        pp_buffer_printf(out, "The core would not give its PC there, as in Secure code that may not be "
                              "debugged. Allow non-invasive debugging of that code to see it.");
    else if (!pp_symbols_function_count(facts->ledger->symbols))
        pp_buffer_printf(out, "Give the firmware's ELF file with --elf.");
    else
        pp_buffer_printf(out,
                         "If a bootloader, ROM or radio stack runs there, give its ELF file too; otherwise "
                         "check that the ELF file is the one on the target.");
}

static void explain_no_debug_info(const struct facts *facts, struct pp_buffer *out)
{
    const struct pp_symbols *symbols = facts->ledger->symbols;
    for (size_t i = 0; i < pp_symbols_elf_count(symbols) && !facts->notes->warnings[PP_WARN_NO_DEBUG_INFO];
         i++) {
        const struct pp_elf_identity *elf = pp_symbols_elf(symbols, i);
        if (!elf->has_lines)
            pp_buffer_printf(out, "%s%s", out->size ? ", " : "No line information in ", elf->path);
    }
    if (out->size)
        pp_buffer_printf(out, ", so functions there have no files or lines. Build with -g, which leaves the "
                              "code as it is.");
}

/* Gravest first. Codes that are not listed follow, in their own order. */
static const struct rule {
    enum pp_warning code;
    void (*explain)(const struct facts *facts, struct pp_buffer *out);
} RULES[] = {
    {PP_WARN_ELF_MISMATCH, NULL},
    {PP_WARN_RUN_FAILED, NULL},
    {PP_WARN_NO_SAMPLES, NULL},
    {PP_WARN_TARGET_LOST, NULL},
    {PP_WARN_TARGET_HALTED, NULL},
    {PP_WARN_TRUNCATED, NULL},
    {PP_WARN_RECORDING_DAMAGED, NULL},
    {PP_WARN_SWO_GARBLED, NULL},
    {PP_WARN_ALIASING, explain_aliasing},
    {PP_WARN_UNKNOWN_PCS, explain_unknown_pcs},
    {PP_WARN_OVERFLOW, explain_overflow},
    {PP_WARN_PROBE_LOSS, explain_probe_loss},
    {PP_WARN_HOST_LOSS, explain_host_loss},
    {PP_WARN_DAMAGED, explain_damage},
    {PP_WARN_TARGET_RESET, NULL},
    {PP_WARN_CLOCK_CHANGED, NULL},
    {PP_WARN_CLOCK_DIFFERS, NULL},
    {PP_WARN_SWO_SILENT, NULL},
    {PP_WARN_SLEEP_STOPS_CLOCK, explain_unclocked_sleep},
    {PP_WARN_RATE, explain_weights},
    {PP_WARN_ALIASING_UNCHECKED, explain_unchecked},
    {PP_WARN_NO_DEBUG_INFO, explain_no_debug_info},
};

static bool add_warning(struct pp_summary *summary, const struct facts *facts, const struct rule *rule)
{
    struct pp_buffer message = {0};
    if (rule->explain)
        rule->explain(facts, &message);
    const char *from_source = facts->notes->warnings[rule->code];
    if (from_source && message.size)
        pp_buffer_printf(&message, " %c%s", capital(*from_source), from_source + 1);
    else if (from_source)
        pp_buffer_printf(&message, "%s", from_source);
    bool ok = !message.out_of_memory;
    if (ok && message.size) {
        const char *kept = pp_summary_keep(summary, message.data);
        summary->warnings[summary->warning_count++] = (struct pp_summary_warning){rule->code, kept};
        ok = kept != NULL;
    }
    pp_buffer_free(&message);
    return ok;
}

bool pp_summary_add_warnings(struct pp_summary *summary, const struct pp_estimates *shown,
                             const struct pp_estimates *all_time, const struct pp_notes *notes)
{
    struct facts facts = {summary, shown, all_time, all_time->view->ledger, notes};
    bool listed[PP_MAX_WARNINGS] = {false};
    summary->warnings = calloc(PP_MAX_WARNINGS, sizeof *summary->warnings);
    bool ok = summary->warnings != NULL;
    for (size_t i = 0; ok && i < PP_COUNT(RULES); i++) {
        listed[RULES[i].code] = true;
        ok = add_warning(summary, &facts, &RULES[i]);
    }
    for (unsigned code = 0; ok && code < PP_MAX_WARNINGS; code++)
        ok = listed[code] || add_warning(summary, &facts, &(struct rule){.code = code});
    return ok;
}
