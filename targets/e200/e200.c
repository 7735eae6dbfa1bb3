#include "targets/e200/e200.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "targets/e200/pmu.h"
#include "targets/state_file.h"

enum {
    DESIGNER_BITS = 0xFFF,
    DESIGNER_NXP = 0x01D,
    DESIGNER_ST = 0x041,
    PART_BITS = 0x0FFFFFFF, /* An IDCODE without the revision. */

    TIMING_TRIALS = 3,
    TIMED_CHAINS = 16,
    CHAINS_OF_ANY_STOP = 6, /* Saving and resuming, r31, and the debug registers. */
};

const char pp_e200_halt_risk[] =
    "If the link or this computer fails during a stop, the core stays halted until "
    "the next run or a reset: do not do this while it controls anything dangerous.";

void pp_e200_add_event(struct pp_e200_attachment *chip, unsigned core, enum pp_event_kind kind,
                       uint64_t time_ns, uint32_t value, uint16_t detail)
{
    pp_event_list_add(&chip->common.events, kind, time_ns, value, detail);
    pp_event_list_set_core(&chip->common.events, core);
}

void pp_e200_add_text(struct pp_e200_attachment *chip, unsigned core, enum pp_event_kind kind,
                      uint16_t detail, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pp_event_list_add_text(&chip->common.events, kind, pp_attachment_time(&chip->common), detail, "%s", text);
    pp_event_list_set_core(&chip->common.events, core);
}

void pp_e200_report_stop(struct pp_e200_attachment *chip, const struct pp_e200_core *core)
{
    if (core->stop.happened)
        pp_attachment_note_halt(&chip->common, core->index, core->stop.ended_ns - core->stop.asked_ns);
}

static struct pp_e200_core *first_chosen(struct pp_e200_attachment *chip)
{
    return &chip->cores[__builtin_ctz(chip->chosen)];
}

static bool time_request(struct pp_once *once, unsigned chains, uint64_t *least_ns, pp_error *err)
{
    *least_ns = UINT64_MAX;
    for (int trial = 0; trial < TIMING_TRIALS; trial++) {
        struct pp_once_status status;
        pp_once_begin(once);
        pp_once_ask_status(once, &status);
        for (unsigned i = 0; i < chains; i++) {
            pp_once_command(once, OCMD_READ | ONCE_NO_REGISTER, NULL);
            pp_once_data(once, 32 * CPUSCR_WORDS, NULL, NULL, 0);
        }
        uint64_t begin_ns = pp_probe_now_ns(once->probe);
        if (!pp_once_send(once, err))
            return false;
        uint64_t ns = pp_probe_now_ns(once->probe) - begin_ns;
        *least_ns = PP_MIN(*least_ns, ns);
    }
    return true;
}

bool pp_e200_estimate_stop(struct pp_e200_attachment *chip, unsigned requests, unsigned registers,
                           uint64_t *ns, pp_error *err)
{
    if (!chip->chain_ns) {
        struct pp_once *once = &first_chosen(chip)->once;
        uint64_t long_ns;
        if (!time_request(once, 0, &chip->request_ns, err) ||
            !time_request(once, TIMED_CHAINS, &long_ns, err))
            return false;
        chip->chain_ns = (long_ns - PP_MIN(chip->request_ns, long_ns)) / TIMED_CHAINS + 1;
    }
    *ns = requests * chip->request_ns + (CHAINS_OF_ANY_STOP + 2ULL * registers) * chip->chain_ns;
    return true;
}

static bool prepare_probe(const struct pp_chip *chip, struct pp_probe_options *probe,
                          struct pp_access_port *port, pp_error *err)
{
    (void)port;
    struct pp_e200_family family;
    probe->jtag_only = true;
    probe->jtag_ir_bits = ONCE_IR_BITS;
    return pp_e200_family_read(chip, &family, err);
}

static bool choose_cores(struct pp_e200_attachment *chip, pp_error *err)
{
    const struct pp_source_options *options = chip->common.options;
    size_t count = chip->family.core_count;
    if (options->cores.which == PP_CORES_ONE && options->cores.index >= count)
        return pp_fail(err, PP_E_ARGUMENT, "there is no core %" PRIu32 ": %s has %zu, counted from 0",
                       options->cores.index, chip->common.target_name, count);
    bool all = options->cores.which == PP_CORES_ALL ||
               (options->cores.which == PP_CORES_USUAL && options->counting.counts_only);
    chip->chosen =
        all ? (1U << count) - 1 : 1U << (options->cores.which == PP_CORES_ONE ? options->cores.index : 0);
    return true;
}

/* Every core's file is claimed, since two runs cannot share the port. Sets `*left` if one has notes in it. */
static bool claim_notes(struct pp_e200_attachment *chip, bool *left, pp_error *err)
{
    for (unsigned i = 0; i < chip->family.core_count; i++) {
        struct pp_e200_core *core = &chip->cores[i];
        core->family = &chip->family;
        core->index = i;
        core->once.probe = chip->common.probe;
        core->once.jtagc_bits = chip->family.ir_bits;
        core->once.opcode = chip->family.opcodes[i];
        char folder[PP_PATH_SIZE];
        char suffix[32];
        snprintf(suffix, sizeof suffix, "-e200-%02x.notes", core->once.opcode);
        if (chip->common.options->journal_on_disk &&
            !pp_state_file_claim(chip->common.probe, suffix, folder, &core->notes_file, &chip->common.events,
                                 err))
            return false;
        *left |= core->notes_file && pp_file_size(core->notes_file);
    }
    return true;
}

static bool is_e200_idcode(uint32_t idcode)
{
    return (idcode & DESIGNER_BITS) == DESIGNER_NXP || (idcode & DESIGNER_BITS) == DESIGNER_ST;
}

/* After a run that was cut short the TAP is not reset if it answers as it is: that would end external debug
 * mode, and with it the guard on an armed vector. */
static bool identify_chip(struct pp_e200_attachment *chip, bool left, uint32_t *idcode, pp_error *err)
{
    struct pp_once *once = &chip->cores[0].once;
    const struct pp_e200_family *family = &chip->family;
    const char *name = chip->common.target_name;
    unsigned ir_bits;
    if (!pp_once_identify(once, !left, idcode, &ir_bits, err) ||
        (left && !is_e200_idcode(*idcode) && !pp_once_identify(once, true, idcode, &ir_bits, err)))
        return false;
    if (!*idcode || *idcode == UINT32_MAX) {
        pp_fail(err, PP_E_TARGET, "no chip answers on JTAG");
        return pp_hint(
            err, "check the board's power, that JCOMP is high, and the TCK, TMS, TDI, TDO and GND wires");
    }
    if (!is_e200_idcode(*idcode)) {
        pp_fail(err, PP_E_UNSUPPORTED,
                "the chip is no %s: its IDCODE, 0x%08" PRIx32 ", is neither NXP's nor ST's", name, *idcode);
        return pp_hint(err, "check which board is attached; if it is the right one, try a lower --speed");
    }
    if (ir_bits && ir_bits != family->ir_bits) {
        pp_fail(err, PP_E_UNSUPPORTED, "the chip is no %s: its JTAG instructions have %u bits, not %" PRIu32,
                name, ir_bits, family->ir_bits);
        return pp_hint(err, "check --target; the chip must be alone on its JTAG chain");
    }
    unsigned core = first_chosen(chip)->index;
    if (family->idcode && (family->idcode ^ *idcode) & PART_BITS)
        pp_e200_add_text(chip, core, PP_EVENT_WARNING, PP_WARN_UNKNOWN_CHIP,
                         "The chip's IDCODE is 0x%08" PRIx32 ", where the file of the %s has 0x%08" PRIx32
                         ". Check --target.",
                         *idcode, name, family->idcode);
    if (family->experimental)
        pp_e200_add_text(chip, core, PP_EVENT_WARNING, PP_WARN_EXPERIMENTAL,
                         "Support for the %s is experimental. Unconfirmed: %s.", name,
                         chip->common.chip.unconfirmed[0] ? chip->common.chip.unconfirmed
                                                          : "its whole chip file");
    return true;
}

static bool clean_up_after_other_run(struct pp_e200_attachment *chip, struct pp_e200_core *core, uint32_t osr,
                                     pp_error *err)
{
    bool left_halted = osr & OSR_DEBUG && pp_e200_may_have_halted(core);
    unsigned shown = first_chosen(chip)->index;
    if (!chip->common.options->allow_halt && left_halted) {
        pp_fail(err, PP_E_NEEDS_HALT, "core %u was LEFT HALTED by a run that was killed or lost its link",
                core->index);
        return pp_hint(err,
                       "if it is safe for the firmware to go on where it stopped, add --allow-halt, which "
                       "resumes it; otherwise reset the board");
    }
    if (!chip->common.options->allow_halt) {
        pp_e200_add_text(
            chip, shown, PP_EVENT_WARNING, PP_WARN_SETTINGS_CHANGED,
            "A run that was cut short may have left core %u's counters and debug registers set%s. A "
            "run with --allow-halt puts them back.",
            core->index,
            core->notes.taken & PP_TAKEN_VECTOR ? ", with an interrupt armed that will halt it" : "");
        return true;
    }
    uint64_t halt_ns;
    if (!left_halted &&
        !(pp_e200_estimate_stop(chip, PP_E200_REQUESTS_IN_A_TURN, PP_E200_REGISTERS_IN_A_TURN, &halt_ns,
                                err) &&
          pp_attachment_permit_halts(&chip->common, "cleaning up after an earlier run", halt_ns, NULL, err)))
        return false;
    bool cleaned = pp_e200_give_back(core, err);
    pp_e200_report_stop(chip, core);
    if (cleaned)
        pp_e200_add_text(
            chip, shown, PP_EVENT_WARNING, left_halted ? PP_WARN_TARGET_HALTED : PP_WARN_CLEANED_UP,
            left_halted ? "An earlier run had left core %u halted. It has been resumed where it "
                          "stopped, with its settings put back."
                        : "An earlier run was cut short. What it had set on core %u has been put back.",
            core->index);
    return cleaned;
}

static bool refuse_silent_core(const struct pp_e200_attachment *chip, unsigned index, pp_error *err)
{
    if (index) {
        pp_fail(err, PP_E_TARGET, "core %u does not answer", index);
        return pp_hint(err, "check --target; or the firmware has not started it, or the chip is censored");
    }
    pp_fail(err, PP_E_UNSUPPORTED, "the %s is censored: it gives its IDCODE, but its debug port stays silent",
            chip->common.target_name);
    return pp_hint(err,
                   "probeprof sends no password: use an uncensored part. The same happens if RESET is held, "
                   "or if once_opcodes in the chip file is wrong");
}

static bool attach_core(struct pp_e200_attachment *chip, struct pp_e200_core *core, pp_error *err)
{
    bool chosen = pp_e200_is_chosen(chip, core->index);
    bool left = pp_e200_notes_are_open(&core->notes);
    uint32_t osr = 0;
    bool reached;
    if (!chosen && !left)
        return true;
    if (!pp_once_is_reached(&core->once, &reached, err) || (reached && !pp_once_look(&core->once, &osr, err)))
        return false;
    bool is_first = core == first_chosen(chip);
    if (!pp_osr_answers(osr) && is_first)
        return refuse_silent_core(chip, core->index, err);
    if (!is_first && (!pp_osr_answers(osr) || osr & OSR_RESET)) {
        chip->chosen &= ~(1U << core->index);
        pp_e200_add_text(chip, first_chosen(chip)->index, PP_EVENT_WARNING, PP_WARN_CORE_LEFT_OUT,
                         "Core %u is left out: it %s.", core->index,
                         pp_osr_answers(osr) ? "is held in reset" : "does not answer");
        return true;
    }
    if (chosen)
        pp_e200_add_text(chip, core->index, PP_EVENT_SETTING, PP_SETTING_CORE, "%s", chip->family.core_name);
    return !left || clean_up_after_other_run(chip, core, osr, err);
}

static bool attach(struct pp_attachment *attachment, pp_error *err)
{
    struct pp_e200_attachment *chip = pp_e200_of(attachment);
    bool left = false;
    uint32_t idcode;
    if (!pp_e200_family_read(&attachment->chip, &chip->family, err) || !choose_cores(chip, err))
        return false;
    if (chip->family.avoid_nexus && pp_jtag_is_served(attachment->probe)) {
        pp_fail(err, PP_E_UNSUPPORTED,
                "through OpenOCD only Nexus tells whether a core is halted, and using it can hang the %s",
                attachment->target_name);
        return pp_hint(err, "use a J-Link or a CMSIS-DAP probe directly");
    }
    if (!claim_notes(chip, &left, err) || !identify_chip(chip, left, &idcode, err))
        return false;
    chip->reached = true;
    for (size_t i = 0; i < chip->family.core_count; i++)
        pp_e200_notes_load(&chip->cores[i].notes, chip->cores[i].notes_file, idcode);
    for (size_t i = 0; i < chip->family.core_count; i++)
        if (!attach_core(chip, &chip->cores[i], err))
            return false;
    chip->attached = true;
    return true;
}

static bool detach(struct pp_attachment *attachment, pp_error *err)
{
    struct pp_e200_attachment *chip = pp_e200_of(attachment);
    bool ok = true;
    for (unsigned i = 0; i < PP_E200_MOST_CORES; i++) {
        struct pp_e200_core *core = &chip->cores[i];
        if (chip->attached && pp_e200_is_chosen(chip, i) && attachment->options->allow_halt)
            ok = pp_e200_give_back(core, ok ? err : NULL) && ok;
        bool done = chip->reached ? !pp_e200_notes_are_open(&core->notes)
                                  : core->notes_file && !pp_file_size(core->notes_file);
        if (core->notes_file && done)
            pp_path_remove(pp_file_path(core->notes_file));
        pp_file_close(core->notes_file);
    }
    if (chip->reached)
        pp_once_leave(&chip->cores[0].once, NULL);
    return ok;
}

static void examine_core(struct pp_e200_core *core, struct pp_finding *finding)
{
    static const char *const names[PP_E200_MOST_CORES] = {"core 0", "core 1", "core 2", "core 3"};
    struct pp_once_status status;
    uint32_t once_id = 0;
    pp_once_begin(&core->once);
    pp_once_read(&core->once, ONCE_ID, &once_id);
    pp_once_ask_status(&core->once, &status);
    uint32_t osr = pp_once_send(&core->once, NULL) ? pp_once_osr(&core->once, &status) : 0;
    const char *state = "runs";
    if (!pp_osr_answers(osr) || osr & OSR_RESET) {
        state = pp_osr_answers(osr) ? "is held in reset" : "does not answer";
        finding->remedy = "check that the firmware starts this core";
    } else if (osr & OSR_DEBUG) {
        state = "is halted";
        finding->remedy = "resume it in the debugger that halted it, or reset the board";
    }
    finding->name = names[core->index];
    snprintf(finding->text, sizeof finding->text, "%s (IDCODE 0x%08" PRIx32 ", OnCE ID 0x%08" PRIx32 ")",
             state, core->notes.idcode, once_id);
    if (!finding->remedy && pp_e200_notes_are_open(&core->notes))
        finding->remedy =
            "a run that was cut short has left settings behind: a run with --allow-halt puts them back";
}

static bool examine(struct pp_attachment *attachment, size_t index, struct pp_finding *finding)
{
    struct pp_e200_attachment *chip = pp_e200_of(attachment);
    for (unsigned i = 0; i < chip->family.core_count; i++) {
        if (pp_e200_is_chosen(chip, i) && index-- == 0) {
            examine_core(&chip->cores[i], finding);
            return true;
        }
    }
    uint64_t halt_ns;
    if (index ||
        !pp_e200_estimate_stop(chip, PP_E200_REQUESTS_IN_A_TURN, PP_E200_REGISTERS_IN_A_TURN, &halt_ns, NULL))
        return false;
    finding->name = "stops";
    snprintf(finding->text, sizeof finding->text, "counting would stop a core for about %.3g ms at a time",
             (double)halt_ns / 1e6);
    return true;
}

const struct pp_architecture pp_e200 = {
    .name = "e200",
    .title = "an e200",
    .elf_machine = EM_PPC,
    .big_endian = true,
    .prepare_probe = prepare_probe,
    .attachment_size = sizeof(struct pp_e200_attachment),
    .attach = attach,
    .detach = detach,
    .examine = examine,
    .sampler = &pp_e200_sampler,
    .counters = &pp_e200_counters,
};
