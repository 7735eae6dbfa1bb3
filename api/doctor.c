#include "api/doctor.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "api/firmware.h"
#include "api/rig.h"
#include "base/array.h"
#include "base/os/clock.h"
#include "profile/profile.h"
#include "targets/catalog.h"
#include "targets/cortex_m/cortex_m.h"

#define SHORTEST_TRIAL (1500 * PP_MS)
#define LONGEST_TRIAL (10 * PP_SECOND)

enum step {
    PROBE,
    PERMISSIONS,
    VOLTAGE,
    DEBUG_PORT,
    CHIP,
    LOCKS,
    CLOCK,
    PCSR,
    SWO,
    ELF,
    STEP_COUNT
};

static const char *const step_names[] = {"probe", "permissions", "voltage", "debug port", "chip",
                                         "locks", "clock",       "PCSR",    "SWO",        "ELF"};

struct doctor {
    const struct pp_doctor_listener *listener;
    struct pp_diagnosis *diagnosis;
    enum step next_step;
    struct pp_rig rig;
    struct pp_core *core; /* These two are the source's, on a Cortex-M. */
    struct pp_capture *capture;
    struct pp_symbols *symbols;
    pp_error elf_failure;
    struct pp_profile *profile;
    struct pp_summary *summary;
    struct pp_capture_findings findings;
};

const char *pp_grade_name(enum pp_grade grade)
{
    static const char *const names[] = {[PP_GRADE_OK] = "ok",
                                        [PP_GRADE_SKIPPED] = "-",
                                        [PP_GRADE_WARNING] = "warn",
                                        [PP_GRADE_FAILED] = "FAIL"};
    return names[grade];
}

static void conclude(struct doctor *doctor, const char *name, enum pp_grade grade, const char *finding,
                     const char *remedy)
{
    doctor->listener->step(doctor->listener->context, name, grade, finding);
    struct pp_diagnosis *diagnosis = doctor->diagnosis;
    if (grade < PP_GRADE_WARNING || grade <= diagnosis->grade)
        return;
    diagnosis->grade = grade;
    snprintf(diagnosis->cause, sizeof diagnosis->cause, "%s", finding);
    snprintf(diagnosis->remedy, sizeof diagnosis->remedy, "%s", remedy);
}

static void skip_to(struct doctor *doctor, enum step step)
{
    for (; doctor->next_step < step; doctor->next_step++)
        conclude(doctor, step_names[doctor->next_step], PP_GRADE_SKIPPED, "not checked", "");
}

/* Returns whether the walk can go on. */
PP_PRINTF(5, 6)
static bool report(struct doctor *doctor, enum step step, enum pp_grade grade, const char *remedy,
                   const char *format, ...)
{
    char finding[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding, sizeof finding, format, arguments);
    va_end(arguments);
    skip_to(doctor, step);
    conclude(doctor, step_names[step], grade, finding, remedy);
    doctor->next_step = step + 1;
    return grade != PP_GRADE_FAILED;
}

static bool report_error(struct doctor *doctor, enum step step, const pp_error *error)
{
    return report(doctor, step, PP_GRADE_FAILED, error->hint, "%s", error->message);
}

static const char *warning_text(const struct doctor *doctor, enum pp_warning code)
{
    for (size_t i = 0; i < doctor->summary->warning_count; i++)
        if (doctor->summary->warnings[i].code == code)
            return doctor->summary->warnings[i].message;
    return NULL;
}

static void check_probe(struct doctor *doctor)
{
    const struct pp_probe_info *info = &doctor->rig.probe->info;
    if (info->advice[0])
        report(doctor, PROBE, PP_GRADE_WARNING, info->advice, "%s, which polls slowly", info->name);
    else
        report(doctor, PROBE, PP_GRADE_OK, "", "%s", info->name);
    report(doctor, PERMISSIONS, PP_GRADE_OK, "", "the probe is open");
    bool usual = info->target_millivolts >= 1500 && info->target_millivolts <= 5500;
    if (info->knows_voltage)
        report(doctor, VOLTAGE, usual ? PP_GRADE_OK : PP_GRADE_WARNING,
               "check the board's supply, and the probe's reference wire; some clones cannot measure it",
               "the probe measures %.2f V on the target", info->target_millivolts / 1000.0);
    else
        report(doctor, VOLTAGE, PP_GRADE_SKIPPED, "", "this driver does not report it");
}

static void report_closed_probe(struct doctor *doctor, const pp_error *error)
{
    bool forbidden = error->code == PP_E_PERMISSION;
    if (forbidden)
        report(doctor, PROBE, PP_GRADE_OK, "", "one is plugged in");
    report_error(doctor, forbidden ? PERMISSIONS : PROBE, error);
}

static bool check_debug_port(struct doctor *doctor)
{
    const struct pp_probe_info *info = &doctor->rig.probe->info;
    struct pp_identity identity;
    pp_error error;
    if (!pp_identify_core(doctor->rig.probe, &identity, &error))
        return report_error(doctor, DEBUG_PORT, &error);
    char id[32] = "";
    if (info->debug_port_id)
        snprintf(id, sizeof id, ", DPIDR 0x%08" PRIx32, info->debug_port_id);
    if (!info->wire_hz)
        return report(doctor, DEBUG_PORT, PP_GRADE_OK, "", "answers%s", id);
    return report(doctor, DEBUG_PORT, PP_GRADE_OK, "", "answers at %" PRIu32 " kHz%s", info->wire_hz / 1000,
                  id);
}

static bool check_chip(struct doctor *doctor, const struct pp_options *options)
{
    pp_error error;
    if (!pp_rig_attach(&doctor->rig, options, doctor->symbols, &error))
        return report_error(doctor, CHIP, &error);
    doctor->core = pp_cortex_m_core(pp_source_attachment(doctor->rig.source));
    doctor->capture = pp_source_sampler(doctor->rig.source);
    const struct pp_core *core = doctor->core;
    if (!core->chip_known)
        return report(doctor, CHIP, PP_GRADE_WARNING,
                      "polling needs none; SWO may need one (see docs/chips.md)",
                      "a %s that no chip file matches", core->identity.core_name);
    char which[48] = "";
    if (core->chip.core_count > 1)
        snprintf(which, sizeof which, ", core %u (--core picks another)", core->index);
    return report(
        doctor, CHIP, core->clone ? PP_GRADE_WARNING : PP_GRADE_OK, "none is needed if SWO works below",
        "%s%s, %s%s%s%s", core->clone ? "a clone of the " : "", core->target_name, core->identity.core_name,
        which, core->chip.unconfirmed[0] ? "; unconfirmed in its chip file: " : "", core->chip.unconfirmed);
}

static void take_batch(void *context, const struct pp_batch *batch)
{
    pp_profile_add(context, batch);
}

static bool trial_is_over(const struct doctor *doctor, enum pp_method method)
{
    const struct pp_capture_findings *findings = &doctor->findings;
    uint64_t time_ns = pp_capture_time_ns(doctor->capture);
    bool swo_settled = findings->swo_works || findings->swo_failure || method == PP_METHOD_PCSR;
    bool elf_settled = findings->flash->done || !doctor->symbols || !pp_symbols_elf_count(doctor->symbols);
    return doctor->listener->interrupted() || time_ns > LONGEST_TRIAL ||
           (time_ns > SHORTEST_TRIAL && (findings->gap || (swo_settled && elf_settled)));
}

/* The later steps are judged from a short run of the real thing. */
static bool run_trial(struct doctor *doctor, enum pp_method method)
{
    const struct pp_sink sink = {take_batch, doctor->profile};
    pp_error error = {0};
    bool ok;
    do {
        ok = pp_capture_step(doctor->capture, sink, &error);
        doctor->findings = pp_capture_findings(doctor->capture);
    } while (ok && !trial_is_over(doctor, method));
    if (ok || error.code == PP_E_UNSUPPORTED)
        doctor->summary = pp_profile_summarise(doctor->profile, &(struct pp_summary_options){0}, &error);
    if (!doctor->summary)
        return report_error(doctor, LOCKS, &error);
    if (doctor->findings.gap == PP_GAP_HALTED)
        return report(doctor, LOCKS, PP_GRADE_FAILED, "resume it (in OpenOCD: resume; in GDB: continue)",
                      "the core is halted, by another debugger or at a breakpoint");
    if (doctor->findings.gap && !doctor->findings.polled_samples)
        return report(doctor, LOCKS, PP_GRADE_FAILED,
                      "check the board's power, its reset line and the probe's wires", "the target %s",
                      doctor->findings.gap == PP_GAP_RESET ? "stays in reset" : "stopped answering");
    return true;
}

static void check_locks(struct doctor *doctor)
{
    const struct pp_core *core = doctor->core;
    uint32_t word;
    if (core->chip.region_count && !pp_probe_read_word(core->probe, core->chip.regions[0].start, &word, NULL))
        report(doctor, LOCKS, PP_GRADE_WARNING,
               "probeprof never lifts read protection, because that erases the chip",
               "reads of %s are refused: the chip is read-protected", core->chip.regions[0].name);
    else if (core->identity.hides_secure_code)
        report(doctor, LOCKS, PP_GRADE_WARNING, "allow Secure non-invasive debug to see that code too",
               "the chip forbids sampling its Secure code");
    else if (core->has_trace_packets && !core->has_cycle_counter)
        report(doctor, LOCKS, PP_GRADE_WARNING,
               "power-cycle the board, and check its debug authentication settings",
               "the DWT ignores writes even after it is unlocked");
    else
        report(doctor, LOCKS, PP_GRADE_OK, "", "none is in the way");
}

static void check_clock(struct doctor *doctor)
{
    const char *differs = warning_text(doctor, PP_WARN_CLOCK_DIFFERS);
    const char *changed = warning_text(doctor, PP_WARN_CLOCK_CHANGED);
    if (differs || changed)
        report(doctor, CLOCK, PP_GRADE_WARNING, "check --clock, and the firmware's clock set-up", "%s",
               differs ? differs : changed);
    else if (!doctor->core->has_cycle_counter)
        report(doctor, CLOCK, PP_GRADE_SKIPPED, "", "there is no cycle counter to measure it with");
    else if (doctor->findings.clock_hz <= 0)
        report(doctor, CLOCK, PP_GRADE_WARNING, "give it with --clock, or run for longer",
               "not measured yet: %s",
               doctor->findings.clock_stops_in_sleep ? "the cycle counter stops in sleep"
                                                     : "the cycle counter stands still or is rewritten");
    else
        report(doctor, CLOCK, PP_GRADE_OK, "", "%.4g MHz%s", doctor->findings.clock_hz / 1e6,
               doctor->findings.clock_stops_in_sleep ? " while awake; it stops in sleep" : "");
}

static double polled_per_s(const struct doctor *doctor)
{
    return (double)doctor->findings.polled_samples / doctor->summary->duration_s;
}

static void check_pcsr(struct doctor *doctor)
{
    if (!doctor->findings.pcsr_absent)
        report(doctor, PCSR, PP_GRADE_OK, "", "%.0f samples a second", polled_per_s(doctor));
    else
        report(doctor, PCSR, doctor->findings.swo_works ? PP_GRADE_WARNING : PP_GRADE_FAILED,
               "only SWO can sample this core, and aliasing cannot be checked",
               "DWT_PCSR reads 0: it is not fitted");
}

static void check_swo(struct doctor *doctor)
{
    static const enum pp_warning losses[] = {PP_WARN_OVERFLOW, PP_WARN_DAMAGED, PP_WARN_PROBE_LOSS};
    const struct pp_capture_findings *findings = &doctor->findings;
    const char *loss = NULL;
    for (size_t i = 0; i < PP_COUNT(losses) && !loss; i++)
        loss = warning_text(doctor, losses[i]);
    const struct pp_core *core = doctor->core;
    bool chip_has_none =
        core->identity.kind.baseline || core->index || (core->chip_known && !core->chip.swo_pin[0]);
    if (findings->swo_failure && chip_has_none && !findings->pcsr_absent)
        report(doctor, SWO, PP_GRADE_SKIPPED, "", "%s", findings->swo_failure);
    else if (findings->swo_failure)
        report(doctor, SWO, findings->pcsr_absent ? PP_GRADE_FAILED : PP_GRADE_WARNING,
               "mend that for more samples, or go on without SWO: polling takes over by itself", "%s",
               findings->swo_failure);
    else if (!findings->swo_works)
        report(doctor, SWO, PP_GRADE_SKIPPED, "", "not started");
    else if (loss)
        report(doctor, SWO, PP_GRADE_WARNING, "lower --rate or --baud, and keep the SWO wire short", "%s",
               loss);
    else
        report(doctor, SWO, PP_GRADE_OK, "", "%" PRIu32 " baud, a sample every %" PRIu32 " cycles%s",
               findings->baud, findings->period_cycles,
               strcmp(doctor->summary->framing, "plain") != 0 ? ", in TPIU frames" : "");
}

static void check_elf(struct doctor *doctor)
{
    const struct pp_flash_check *flash = doctor->findings.flash;
    const char *mismatch = warning_text(doctor, PP_WARN_ELF_MISMATCH);
    const char *unchecked = warning_text(doctor, PP_WARN_ELF_UNCHECKED);
    if (!pp_symbols_elf_count(doctor->symbols))
        report(doctor, ELF, PP_GRADE_SKIPPED, "", "none was given");
    else if (mismatch)
        report(doctor, ELF, PP_GRADE_FAILED, "flash this ELF, or give the one that was flashed", "%s",
               mismatch);
    else if (unchecked)
        report(doctor, ELF, PP_GRADE_WARNING, "make sure yourself that it is the one that was flashed", "%s",
               unchecked);
    else if (!pp_symbols_elf(doctor->symbols, 0)->has_lines)
        report(doctor, ELF, PP_GRADE_WARNING, "build with -g, which does not change the code",
               "it matches the target, but has no source lines");
    else
        report(doctor, ELF, PP_GRADE_OK, "", "%zu functions; the %" PRIu64 " bytes compared match the target",
               pp_symbols_function_count(doctor->symbols), 4 * flash->words_compared);
}

static void state_abilities(struct doctor *doctor)
{
    char *text = doctor->diagnosis->abilities;
    size_t size = sizeof doctor->diagnosis->abilities;
    const struct pp_capture_findings *findings = &doctor->findings;
    if (findings->swo_works)
        snprintf(text, size, "sample by SWO, %.0f times a second%s",
                 (double)doctor->summary->clock_hz / findings->period_cycles,
                 findings->pcsr_absent ? "" : ", and check that against polling");
    else if (findings->polled_samples)
        snprintf(text, size, "poll the PC, %.0f times a second", polled_per_s(doctor));
}

static bool is_cortex_m(const char *target)
{
    struct pp_chip chip;
    char name[PP_CHIP_NAME_SIZE];
    return !target || !pp_catalog_find(target, &chip, name, NULL) ||
           pp_architecture_of(&chip, NULL) == &pp_cortex_m;
}

/* Attaching makes its checks; the later steps are of Cortex-M hardware. */
static void check_other_chip(struct doctor *doctor, const struct pp_options *options)
{
    pp_error error;
    if (!pp_rig_attach(&doctor->rig, options, doctor->symbols, &error)) {
        report_error(doctor, CHIP, &error);
        doctor->next_step = STEP_COUNT;
        return;
    }
    struct pp_attachment *attachment = pp_source_attachment(doctor->rig.source);
    report(doctor, DEBUG_PORT, PP_GRADE_OK, "", "answers");
    report(doctor, CHIP, PP_GRADE_OK, "", "%s, %s", attachment->target_name, attachment->chip.description);
    const struct pp_architecture *architecture = pp_architecture_of(&attachment->chip, NULL);
    for (size_t i = 0; architecture->examine; i++) {
        struct pp_finding finding = {0};
        if (!architecture->examine(attachment, i, &finding))
            break;
        conclude(doctor, finding.name, finding.remedy ? PP_GRADE_WARNING : PP_GRADE_OK, finding.text,
                 finding.remedy);
    }
    doctor->next_step = STEP_COUNT;
    snprintf(doctor->diagnosis->abilities, sizeof doctor->diagnosis->abilities, "%scount events",
             attachment->sampling ? "sample the PC and " : "");
}

static void walk(struct doctor *doctor, const struct pp_options *options)
{
    check_probe(doctor);
    if (!is_cortex_m(options->target)) {
        check_other_chip(doctor, options);
        return;
    }
    if (!check_debug_port(doctor) || !check_chip(doctor, options) || !run_trial(doctor, options->method))
        return;
    check_locks(doctor);
    check_clock(doctor);
    check_pcsr(doctor);
    check_swo(doctor);
    if (!doctor->elf_failure.code)
        check_elf(doctor);
    state_abilities(doctor);
}

bool pp_doctor_examine(const struct pp_options *options, const struct pp_doctor_listener *listener,
                       struct pp_diagnosis *diagnosis, pp_error *err)
{
    *diagnosis = (struct pp_diagnosis){.abilities = "nothing yet"};
    struct doctor doctor = {.listener = listener, .diagnosis = diagnosis};
    doctor.symbols = pp_firmware_load(options, &doctor.elf_failure);
    /* Such as the ELF of a chip that needs --target, which SWD could reset. */
    if (doctor.elf_failure.code == PP_E_ARGUMENT)
        return pp_pass_on(err, &doctor.elf_failure);
    if (!doctor.symbols)
        doctor.symbols = pp_symbols_new();
    doctor.profile = doctor.symbols ? pp_profile_new(doctor.symbols) : NULL;

    /* A stop would put the core's registers in the traffic. Only opening a GDB server may need one. */
    struct pp_options attaching = *options;
    attaching.allow_halt = options->allow_halt && !options->probe.traffic;
    pp_error error;
    bool usable = doctor.profile || pp_fail_memory(err);
    if (usable && pp_rig_open_probe(&doctor.rig, options, doctor.symbols, NULL, &error))
        walk(&doctor, &attaching);
    else if (usable && error.code == PP_E_ARGUMENT)
        usable = pp_pass_on(err, &error);
    else if (usable)
        report_closed_probe(&doctor, &error);
    if (usable && doctor.elf_failure.code)
        report_error(&doctor, ELF, &doctor.elf_failure);
    if (usable)
        skip_to(&doctor, STEP_COUNT);
    if (!pp_rig_detach(&doctor.rig, (struct pp_sink){take_batch, doctor.profile}, &error))
        conclude(&doctor, "clean-up", PP_GRADE_FAILED, error.message, error.hint);

    pp_rig_close(&doctor.rig);
    pp_summary_free(doctor.summary);
    pp_profile_free(doctor.profile);
    pp_symbols_free(doctor.symbols);
    return usable;
}
