#include "targets/e200/stop.h"

#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"

#define PATIENCE_WITH_REQUEST (50 * PP_MS)

enum {
    CLOCKS_TO_STOP = 32,
    MOST_CLOCKS_TO_STOP = 8192,
    CLOCKS_TO_STEP = 16,
    FARTHEST_STEP = 32, /* Bytes by which the PC reads higher after an injected instruction. */
    RESUME_ATTEMPTS = 3,
};

static const unsigned compare_registers[PP_E200_COMPARE_REGISTERS] = {ONCE_IAC1, ONCE_IAC1 + 1, ONCE_DBCR1,
                                                                      ONCE_DBCR6};

static uint64_t now_ns(struct pp_e200_core *core)
{
    return pp_probe_now_ns(core->once.probe);
}

bool pp_e200_save_notes(struct pp_e200_core *core, pp_error *err)
{
    return pp_e200_notes_save(&core->notes, core->notes_file, err);
}

/* A full disk must not keep a core halted. */
static void enter_phase(struct pp_e200_core *core, enum pp_e200_phase phase)
{
    core->notes.phase = phase;
    pp_e200_save_notes(core, NULL);
}

bool pp_e200_may_have_halted(const struct pp_e200_core *core)
{
    return core->notes.phase || core->notes.taken & PP_TAKEN_VECTOR;
}

static void begin_request(struct pp_e200_core *core)
{
    pp_once_begin(&core->once);
    pp_once_ask_status(&core->once, &core->status);
    core->osr_count = 0;
}

/* A command that needs the core halted. Its OSR also tells how the instruction before it went. */
static void command(struct pp_e200_core *core, unsigned bits)
{
    size_t slot = PP_MIN(core->osr_count, PP_COUNT(core->osrs) - 1);
    core->osr_count = slot + 1;
    core->osrs[slot] = OSR_FIXED_VALUE | OSR_DEBUG;
    pp_once_command(&core->once, bits, &core->osrs[slot]);
}

static bool fail_silent(const struct pp_e200_core *core, pp_error *err)
{
    pp_fail(err, PP_E_TARGET, "core %u does not answer", core->index);
    return pp_hint(err, "check the board's power and the JTAG cable");
}

static bool send_halted(struct pp_e200_core *core, pp_error *err)
{
    if (!pp_once_send(&core->once, err))
        return false;
    for (size_t i = 0; i <= core->osr_count; i++) {
        uint32_t osr = i ? core->osrs[i - 1] : pp_once_osr(&core->once, &core->status);
        if (!pp_osr_answers(osr))
            return fail_silent(core, err);
        if (!(osr & OSR_DEBUG))
            return pp_fail(err, PP_E_TARGET, "core %u left a stop by itself, as it does on a reset",
                           core->index);
        /* Before this request's first instruction, the bit is about an earlier one. */
        if (i > 1 && osr & OSR_ERROR) {
            pp_fail(
                err, PP_E_UNSUPPORTED,
                "core %u took an exception on an injected instruction, which has overwritten SRR0 and SRR1",
                core->index);
            return pp_hint(err, "it may have no performance monitor: check --target, and reset the board");
        }
    }
    return true;
}

bool pp_e200_flush(struct pp_e200_core *core, pp_error *err)
{
    bool ok = send_halted(core, err);
    begin_request(core);
    return ok;
}

/* With `source`, the instruction takes that in place of its source register. */
static void inject(struct pp_e200_core *core, uint32_t instruction, const uint32_t *source, uint32_t *result)
{
    const struct pp_e200_notes *notes = &core->notes;
    const uint32_t chain[CPUSCR_WORDS] = {
        [CPUSCR_WBBR_LOW] = source ? *source : 0,
        [CPUSCR_MSR] = notes->inject_msr,
        [CPUSCR_PC] = notes->inject_pc,
        [CPUSCR_IR] = instruction,
        [CPUSCR_CTL] = notes->inject_ctl | (source ? CTL_FFRA : 0),
    };
    command(core, OCMD_GO | ONCE_CPUSCR);
    pp_once_data(&core->once, 32 * CPUSCR_WORDS, chain, NULL, 0);
    /* The core leaves debug mode for the instruction and the fetch after it, and the next OSR would be
     * captured only four clocks later. A server pauses between scans anyway. */
    if (!pp_jtag_is_served(core->once.probe))
        pp_once_idle(&core->once, CLOCKS_TO_STEP);
    if (!result)
        return;
    command(core, OCMD_READ | ONCE_CPUSCR);
    pp_once_data(&core->once, 32 * CPUSCR_WORDS, NULL, result, 1);
}

static uint32_t copy_r31(const struct pp_e200_core *core)
{
    return core->notes.inject_ctl & CTL_VLE ? VLE_ORI : BOOK_E_ORI;
}

void pp_e200_read_pmr(struct pp_e200_core *core, unsigned number, uint32_t *value)
{
    inject(core, pp_e200_instruction(OPCODE_MFPMR, number), NULL, value);
}

void pp_e200_read_spr(struct pp_e200_core *core, unsigned number, uint32_t *value)
{
    inject(core, pp_e200_instruction(OPCODE_MFSPR, number), NULL, value);
}

/* The manual does not say that mtpmr takes its source from WBBR, so the value goes through r31. */
void pp_e200_write_pmr(struct pp_e200_core *core, unsigned number, uint32_t value)
{
    inject(core, copy_r31(core), &value, NULL);
    inject(core, pp_e200_instruction(OPCODE_MTPMR, number), NULL, NULL);
}

void pp_e200_clear_compare_modes(struct pp_e200_core *core)
{
    pp_once_write(&core->once, ONCE_DBCR1, 0);
    pp_once_write(&core->once, ONCE_DBCR6, 0);
}

void pp_e200_leave(struct pp_e200_core *core)
{
    core->leaving = true;
}

/* A no-op runs in place of the instruction before `pc`. */
static void resume_at(struct pp_e200_core *core, uint32_t pc)
{
    uint32_t *chain = core->notes.resume;
    chain[CPUSCR_PC] = pc - 4;
    chain[CPUSCR_IR] = core->family->classic ? BOOK_E_NOP : VLE_NOP;
    chain[CPUSCR_CTL] &= ~(uint32_t)(CTL_PCOFST | CTL_IR_STATUS);
    chain[CPUSCR_CTL] |= core->family->classic ? 0 : CTL_VLE;
    core->stop.pc = pc;
}

static bool take_state(struct pp_e200_core *core, const uint32_t chain[CPUSCR_WORDS], pp_error *err)
{
    struct pp_e200_notes *notes = &core->notes;
    uint32_t control = chain[CPUSCR_CTL];
    if (control & CTL_PCINV) {
        pp_fail(err, PP_E_UNSUPPORTED,
                "core %u is LEFT HALTED: it stopped with no valid PC (CTL.PCINV), so no resume would be safe",
                core->index);
        return pp_hint(err, "make the machine safe, and reset the board");
    }
    memcpy(notes->resume, chain, sizeof notes->resume);
    notes->resume[CPUSCR_CTL] &= ~(uint32_t)(CTL_IAC_HITS | CTL_FFRA);
    core->stop.pc = chain[CPUSCR_PC];
    core->stop.waiting = control & CTL_WAITING;
    uint32_t offset = (control & CTL_PCOFST) >> CTL_PCOFST_SHIFT;
    if (offset)
        resume_at(core, chain[CPUSCR_PC] - 4 * offset + 4);
    notes->inject_pc = core->stop.pc;
    notes->inject_msr = chain[CPUSCR_MSR] & ~(uint32_t)(MSR_EE | MSR_CE | MSR_PR);
    notes->inject_ctl = core->family->classic ? control & CTL_VLE : CTL_VLE;
    enter_phase(core, PP_PHASE_SAVED);
    return true;
}

/* This is done while the core still runs. */
static bool prepare(struct pp_e200_core *core, bool *halted, pp_error *err)
{
    struct pp_e200_notes *notes = &core->notes;
    uint32_t edbcr0 = 0;
    begin_request(core);
    pp_once_read(&core->once, ONCE_EDBCR0, &edbcr0);
    if (!pp_once_send(&core->once, err))
        return false;
    uint32_t osr = pp_once_osr(&core->once, &core->status);
    if (!pp_osr_answers(osr))
        return fail_silent(core, err);
    if (osr & OSR_RESET)
        return pp_fail(err, PP_E_TARGET, "core %u is held in reset", core->index);
    *halted = osr & OSR_DEBUG;
    if (*halted && !pp_e200_may_have_halted(core)) {
        pp_fail(err, PP_E_TARGET, "core %u is halted, and not by this run", core->index);
        return pp_hint(err, "resume it in the debugger that halted it; if a run on another computer or probe "
                            "lost its link, repeat that run, or reset the board");
    }
    if (!(notes->taken & PP_TAKEN_EDM))
        notes->old_edbcr0 = edbcr0;
    notes->taken |= PP_TAKEN_EDM;
    if (*halted && notes->phase)
        return true;
    notes->phase = PP_PHASE_REQUESTED;
    return pp_e200_save_notes(core, err) || *halted || core->leaving;
}

struct arrival {
    uint32_t chain[CPUSCR_WORDS];
    uint32_t edbsr0, dbcr0, compares[PP_E200_COMPARE_REGISTERS];
};

static bool request_stop(struct pp_e200_core *core, bool halted, struct arrival *found, pp_error *err)
{
    struct pp_once *once = &core->once;
    core->stop.asked_ns = now_ns(core);
    core->stop.happened = true;
    unsigned clocks = CLOCKS_TO_STOP;
    do {
        /* The request is withdrawn before the state is read. Left set, it would halt the core again after a
         * watchdog's reset in mid-stop, and that core would then be resumed with the old state. */
        pp_once_begin(once);
        pp_once_write(once, ONCE_OCR, OCR_WKUP | (halted ? 0 : OCR_DR));
        pp_once_idle(once, clocks);
        pp_once_write(once, ONCE_OCR, OCR_WKUP);
        clocks = PP_MIN(8 * clocks, MOST_CLOCKS_TO_STOP);
        pp_once_write(once, ONCE_EDBCR0, DEBUG_EDM);
        pp_once_ask_status(once, &core->status);
        pp_once_command(once, OCMD_READ | ONCE_CPUSCR, NULL);
        pp_once_data(once, 32 * CPUSCR_WORDS, NULL, found->chain, CPUSCR_WORDS);
        pp_once_read(once, ONCE_EDBSR0, &found->edbsr0);
        if (!(core->notes.taken & PP_TAKEN_DEBUG_REGISTERS)) {
            pp_once_read(once, ONCE_DBCR0, &found->dbcr0);
            for (unsigned i = 0; i < PP_COUNT(compare_registers); i++)
                pp_once_read(once, compare_registers[i], &found->compares[i]);
        }
        /* A link that fails in mid-request gives a good status first, and then garbage. */
        struct pp_once_status after;
        pp_once_ask_status(once, &after);
        if (!pp_once_send(once, err))
            return false;
        core->stop.seen_ns = now_ns(core);
        if (!pp_osr_answers(pp_once_osr(once, &after)))
            return fail_silent(core, err);
        /* A request that meets the end of a reset halts the core with all of CPUSCR undefined. */
        if ((pp_once_osr(once, &core->status) | pp_once_osr(once, &after)) & OSR_RESET)
            return pp_fail(err, PP_E_TARGET, "core %u is held in reset", core->index);
        if (pp_osr_is_halted(pp_once_osr(once, &core->status)) && pp_osr_is_halted(pp_once_osr(once, &after)))
            return true;
    } while (clocks < MOST_CLOCKS_TO_STOP ||
             core->stop.seen_ns - core->stop.asked_ns < PATIENCE_WITH_REQUEST);
    pp_fail(err, PP_E_TARGET, "core %u does not stop when asked", core->index);
    return pp_hint(err, "it may be in reset or in a checkstop, or its clock may be off");
}

/* After a failure, CPUSCR holds either what is noted or what an injected instruction left. */
static bool is_noted_stop(const struct pp_e200_core *core, const struct arrival *found)
{
    const struct pp_e200_notes *notes = &core->notes;
    return found->chain[CPUSCR_PC] - notes->inject_pc + 4 <= FARTHEST_STEP ||
           found->chain[CPUSCR_PC] == notes->resume[CPUSCR_PC];
}

static bool stop(struct pp_e200_core *core, pp_error *err)
{
    struct pp_e200_notes *notes = &core->notes;
    struct arrival found = {0};
    bool halted = false;
    if (!prepare(core, &halted, err) || !request_stop(core, halted, &found, err))
        return false;
    if (!(notes->taken & PP_TAKEN_DEBUG_REGISTERS)) {
        notes->old_dbcr0 = found.dbcr0;
        memcpy(notes->old_compares, found.compares, sizeof found.compares);
        notes->taken |= PP_TAKEN_DEBUG_REGISTERS;
    }
    /* EDBSR0 is cleared before the first injection, so a bit in it means that CPUSCR is the firmware's. */
    bool untouched = notes->phase < PP_PHASE_SAVED || found.edbsr0 & DEBUG_EVENT_IAC1;
    if (!untouched && !is_noted_stop(core, &found)) {
        enter_phase(core, PP_PHASE_RUNNING);
        pp_fail(err, PP_E_TARGET,
                "core %u is halted at 0x%08" PRIx32 ", which is not where probeprof left it", core->index,
                found.chain[CPUSCR_PC]);
        return pp_hint(err, "resume it in the debugger that halted it, or reset the board");
    }
    if (untouched && !take_state(core, found.chain, err))
        return false;
    core->stop.pc = notes->inject_pc;

    begin_request(core);
    pp_once_write(&core->once, ONCE_EDBSR0, UINT32_MAX);
    return true;
}

static bool save_scratch(struct pp_e200_core *core, pp_error *err)
{
    if (core->notes.phase == PP_PHASE_SCRATCH)
        return true;
    uint32_t r31 = 0;
    inject(core, copy_r31(core), NULL, &r31);
    command(core, OCMD_READ | ONCE_NO_REGISTER);
    if (!pp_e200_flush(core, err))
        return false;
    core->notes.r31 = r31;
    enter_phase(core, PP_PHASE_SCRATCH);
    return true;
}

static bool is_at_vector(const struct pp_e200_core *core)
{
    const struct pp_e200_notes *notes = &core->notes;
    return notes->taken & PP_TAKEN_VECTOR && notes->inject_pc == notes->vector;
}

/* The firmware has no handler for the counter's interrupt, so no stop may resume into it. */
static bool undo_interrupt(struct pp_e200_core *core, pp_error *err)
{
    struct pp_e200_notes *notes = &core->notes;
    uint32_t pc = 0, msr = 0, control = 0, count = 0;
    pp_e200_read_spr(core, SPR_SRR0, &pc);
    pp_e200_read_spr(core, SPR_SRR1, &msr);
    pp_e200_read_pmr(core, PMR_PMGC0, &core->stop.global);
    pp_e200_read_pmr(core, PMR_PMLCA0 + notes->vector_counter, &control);
    pp_e200_read_pmr(core, PMR_PMC0 + notes->vector_counter, &count);
    command(core, OCMD_READ | ONCE_NO_REGISTER);
    if (!pp_e200_flush(core, err))
        return false;
    bool undone = notes->resume[CPUSCR_PC] == pc - 4 && notes->resume[CPUSCR_MSR] == msr;
    bool by_counter = !(core->stop.global & PMGC0_PMIE) && pp_e200_is_signed(control) && count & PMC_OV;
    core->stop.vector = by_counter || undone ? PP_VECTOR_BY_COUNTER : PP_VECTOR_BY_FIRMWARE;
    if (core->stop.vector == PP_VECTOR_BY_COUNTER) {
        resume_at(core, pc);
        notes->resume[CPUSCR_MSR] = msr;
        pp_e200_save_notes(core, NULL);
    }
    return true;
}

static bool arrive(struct pp_e200_core *core, bool injecting, pp_error *err)
{
    if (!stop(core, err))
        return false;
    return is_at_vector(core) ? save_scratch(core, err) && undo_interrupt(core, err)
                              : !injecting || save_scratch(core, err);
}

static bool resume(struct pp_e200_core *core, pp_error *err)
{
    struct pp_e200_notes *notes = &core->notes;
    struct pp_once *once = &core->once;
    if (notes->phase == PP_PHASE_SCRATCH)
        inject(core, copy_r31(core), &notes->r31, NULL);
    command(core, OCMD_READ | ONCE_NO_REGISTER);
    /* With EDM set, the events that the firmware has enabled for itself would halt the core. */
    uint32_t events = notes->taken & PP_TAKEN_VECTOR ? DEBUG_EVENT_IAC1 : 0;
    pp_once_write(once, ONCE_DBCR0, DEBUG_EDM | (core->leaving ? notes->old_dbcr0 : events));
    if (core->leaving) {
        for (unsigned i = 0; i < PP_COUNT(compare_registers); i++)
            pp_once_write(once, compare_registers[i], notes->old_compares[i]);
        /* The manual has CPUSCR restored after EDM is cleared, yet lists it as needing EDM. So it is written
         * on both sides. */
        command(core, ONCE_CPUSCR);
        pp_once_data(once, 32 * CPUSCR_WORDS, notes->resume, NULL, 0);
        pp_once_write(once, ONCE_EDBSR0, UINT32_MAX);
        pp_once_write(once, ONCE_EDBCR0, notes->old_edbcr0);
    }
    pp_once_reselect(once);
    pp_once_command(once, OCMD_GO | OCMD_EX | ONCE_CPUSCR, NULL);
    pp_once_data(once, 32 * CPUSCR_WORDS, notes->resume, NULL, 0);
    pp_once_write(once, ONCE_OCR, 0);
    struct pp_once_status after;
    pp_once_ask_status(once, &after);
    if (!send_halted(core, err))
        return false;
    uint32_t osr = pp_once_osr(once, &after);
    if (!pp_osr_answers(osr))
        return fail_silent(core, err);
    /* An armed core may be back at the vector already. */
    if (osr & OSR_DEBUG && (core->leaving || !events))
        return pp_fail(err, PP_E_TARGET, "core %u did not resume", core->index);
    if (core->leaving)
        notes->taken = 0;
    enter_phase(core, PP_PHASE_RUNNING);
    return true;
}

/* Withdraws the request before it looks, so that the core cannot stop afterwards. */
static bool rescue(struct pp_e200_core *core, pp_error *err)
{
    struct pp_once *once = &core->once;
    core->leaving = false;
    pp_once_begin(once);
    pp_once_write(once, ONCE_OCR, OCR_WKUP);
    pp_once_idle(once, CLOCKS_TO_STOP);
    pp_once_ask_status(once, &core->status);
    if (!pp_once_send(once, err))
        return false;
    uint32_t osr = pp_once_osr(once, &core->status);
    if (!pp_osr_answers(osr))
        return fail_silent(core, err);
    if (osr & OSR_DEBUG)
        return arrive(core, false, err) && resume(core, err);
    enter_phase(core, PP_PHASE_RUNNING);
    pp_once_begin(once);
    pp_once_write(once, ONCE_OCR, 0);
    return pp_once_send(once, err);
}

static bool identify(struct pp_e200_core *core, pp_error *err)
{
    const struct pp_e200_family *family = core->family;
    if (core->identified || !family->version_count)
        return true;
    uint32_t pvr = 0;
    pp_e200_read_spr(core, SPR_PVR, &pvr);
    if (!pp_e200_flush(core, err))
        return false;
    for (size_t i = 0; i < family->version_count; i++)
        core->identified |= family->versions[i] == pvr >> 16;
    if (core->identified)
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "core %u is no %s: its PVR is 0x%08" PRIx32, core->index,
            family->core_name, pvr);
    return pp_hint(err,
                   "check --target. Not every e200 has a performance monitor; if this one has, list "
                   "0x%04" PRIX32 " under pvr in a chip file of your own",
                   pvr >> 16);
}

bool pp_e200_visit(struct pp_e200_core *core, pp_e200_work *work, void *context, pp_error *err)
{
    pp_error cause = {0};
    core->stop = (struct pp_e200_stop){0};
    bool ok = arrive(core, work, &cause);
    bool worked = ok && (!work || (identify(core, &cause) && work(core, context, &cause)));
    /* A refusal needs no second stop to clean up. */
    if (ok && !worked && cause.code == PP_E_UNSUPPORTED) {
        begin_request(core);
        core->leaving = !(core->notes.taken & PP_TAKEN_PMU);
        resume(core, NULL);
    }
    ok = worked && resume(core, &cause);
    const struct pp_e200_stop first = core->stop;
    for (int attempt = 0; !ok && core->notes.phase && attempt < RESUME_ATTEMPTS; attempt++)
        rescue(core, NULL);
    core->stop = first;
    core->stop.ended_ns = now_ns(core);
    core->leaving = false;
    if (ok)
        return true;
    pp_pass_on(err, &cause);
    if (pp_e200_may_have_halted(core) && cause.code != PP_E_UNSUPPORTED) {
        pp_fail(err, cause.code, "core %u " PP_MAY_BE_HALTED "%s", core->index, cause.message);
        pp_hint(err,
                "make the machine safe. With the link back, a run with --allow-halt resumes the core where "
                "it stopped; or reset the board");
    }
    return false;
}
