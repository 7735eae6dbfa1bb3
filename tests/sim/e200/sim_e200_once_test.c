/* The virtual e200's JTAG controller, OnCE and Nexus, and each mistake that the board must notice. */
#include <math.h>

#include "tests/sim/e200/debugger.h"

enum {
    RWCS = 0x07,
    RWA = 0x09,
    RWD = 0x0A,
    MAILBOX = 0x4003C000
};

static void stop_a_thousand_times(struct debugger *debugger)
{
    unsigned offsets = 0, waiting = 0;
    for (unsigned i = 0; i < 1000; i++) {
        stop(debugger);
        offsets |= BIT(debugger->saved[CTL] >> 12 & 15);
        waiting += debugger->saved[CTL] >> 16 & 1;
        assert_int_equal(read_spr(debugger, 287) >> 16, 0x8163);
        resume(debugger);
        run_us(debugger, 100 + i * 37 % 400);
    }
    assert_int_equal(offsets, 0x3F);
    assert_in_range(waiting, 10, 900);
    assert_int_equal(truth_count(debugger, "halts"), 1000);
    assert_true(truth_count(debugger, "self_checks/passed") > 100);
}

static void correct_stops_leave_the_results_alone(void **state)
{
    for (int run = 0; run < 3; run++) {
        struct debugger *debugger = start_cores(state, 1, run < 2 ? "checked" : "vle");
        if (run == 1)
            set_fault(debugger, "vle");
        stop_a_thousand_times(debugger);
        assert_int_equal(debugger->saved[CTL] & 2, run ? 2 : 0);
        assert_int_equal(truth_count(debugger, "self_checks/failed"), 0);
        expect_hazard(debugger, NULL);
    }
}

static void a_damaged_register_shows_in_the_results(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "checked");
    for (unsigned i = 0; i < 20; i++) {
        stop(debugger);
        debugger->r31 ^= next_pc(debugger) - address_of(debugger, "stir_registers") - 300 < 200;
        resume(debugger);
        run_us(debugger, 730);
    }
    assert_true(truth_count(debugger, "self_checks/failed") > 0);
    expect_hazard(debugger, "resume with wrong state: a general register");
}

static void the_fifo_samples_without_a_halt(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "checked");
    unsigned hot = 0, asleep = 0;
    for (unsigned i = 0; i < 1000; i++) {
        bool waits = scan_ir(debugger, 0x22D, 10) & 4;
        uint32_t newest = 0;
        for (int entry = 0; entry < 8; entry++)
            newest = scan_dr(debugger, 0, 32);
        osr(debugger);
        asleep += waits;
        hot += !waits && newest - address_of(debugger, "stir_registers") < 900;
        run_us(debugger, 100 + i * 37 % 400);
    }
    assert_true(fabs(hot * 1e-3 - json_real_value(truth_at(debugger, "functions/0/share"))) < 0.06);
    assert_true(fabs(asleep * 1e-3 - json_real_value(truth_at(debugger, "sleep_share"))) < 0.06);
    assert_int_equal(truth_count(debugger, "fifo_samples"), 1000);
    assert_int_equal(truth_count(debugger, "halts"), 0);
    expect_hazard(debugger, NULL);
}

static void nexus_reaches_memory(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "checked");
    nexus(debugger, RWA, true, MAILBOX + 0x100);
    nexus(debugger, RWCS, true, 0xD0000008);
    nexus(debugger, RWD, true, 0x44332211);
    nexus(debugger, RWD, true, 0x88776655);
    nexus(debugger, RWA, true, MAILBOX + 0x102);
    nexus(debugger, RWCS, true, 0x88000008);
    assert_int_equal(nexus(debugger, RWCS, false, 0) & 3, 1);
    assert_int_equal(nexus(debugger, RWD, false, 0), 0x4433);
    assert_int_equal(nexus(debugger, RWD, false, 0), 0x6655);
    assert_int_equal(nexus(debugger, RWCS, false, 0) & 3, 0);
    assert_int_equal(sim_board_truth(debugger->board)->stray_write_count, 2);

    nexus(debugger, RWA, true, MAILBOX + 2);
    nexus(debugger, RWCS, true, 0x90000000);
    assert_int_equal(nexus(debugger, RWCS, false, 0) & 3, 2);
    assert_int_equal(nexus(debugger, 0x30, false, 0), 0);
    stop(debugger);
    assert_int_equal(nexus(debugger, 0x30, false, 0), 0x80000000);
    nexus(debugger, RWA, true, MAILBOX);
    nexus(debugger, RWCS, true, 0x90000000);
    assert_int_equal(__builtin_bswap32(nexus(debugger, RWD, false, 0)),
                     truth_count(debugger, "self_checks/passed"));
    expect_hazard(debugger, NULL);
}

static void cpuscr_moves_in_words_too(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    uint32_t whole[CPUSCR_LENGTH], back[CPUSCR_LENGTH];
    stop(debugger);
    scan_cpuscr(debugger, 0x210, whole);
    scan_ir(debugger, 0x210, 10);
    for (int i = 0; i < CPUSCR_LENGTH; i++)
        assert_int_equal(scan_dr(debugger, 0, 32), whole[i]);
    scan_ir(debugger, 0x010, 10);
    for (int i = 0; i < CPUSCR_LENGTH; i++)
        scan_dr(debugger, debugger->saved[i], 32);
    scan_cpuscr(debugger, 0x210, back);
    assert_memory_equal(back, debugger->saved, sizeof back);
    expect_hazard(debugger, NULL);
}

static void changes_are_listed_until_they_are_undone(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    stop(debugger);
    write_pmr(debugger, PMLCA + 1, 1 << 16);
    resume(debugger);
    assert_int_equal(json_array_size(truth_at(debugger, "left_changed")), 2);
    assert_string_equal(json_string_value(truth_at(debugger, "left_changed/0/register")), "PMLCa1");
    assert_string_equal(json_string_value(truth_at(debugger, "left_changed/1/register")), "EDBCR0");
    stop(debugger);
    write_pmr(debugger, PMLCA + 1, 0);
    write_pmr(debugger, PMC + 1, 0);
    once(debugger, 0x02E, 0);
    resume(debugger);
    send_tms(debugger, 0x1F, 6);
    assert_int_equal(json_array_size(truth_at(debugger, "left_changed")), 0);
    expect_hazard(debugger, NULL);
}

static void a_censored_chip_gives_only_its_idcode(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    set_fault(debugger, "censored");
    send_tms(debugger, 0x1F, 6);
    assert_int_equal(scan_dr(debugger, 0, 32), 0x0827401D);
    scan_ir(debugger, 0x11, 5);
    assert_int_equal(osr(debugger), 0);
    once(debugger, 0x012, 5);
    assert_int_equal(truth_count(debugger, "halts"), 0);
}

static void a_late_resume_is_clamp(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    release_port(debugger);
    scan_ir(debugger, 0x190, 10);
    expect_hazard(debugger, "JTAGC decoded CLAMP");
    assert_int_equal(sim_board_truth(debugger->board)->resets, 1);
}

static void swd_is_noticed(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    assert_false(sim_board_connect(debugger->board));
    expect_hazard(debugger, "SWD or SWJ sequence sent");
}

static void wrong_scans_are_hazards(void **state)
{
    static const struct {
        enum {
            JTAGC,
            RUNNING,
            WITH_EDM,
            HALTED
        } setting;
        unsigned command, bits;
        const char *hazard;
    } cases[] = {
        {JTAGC, 0x080, 1, "JTAGC decoded EXTEST"},
        {JTAGC, 0x120, 1, "JTAGC decoded HIGHZ"},
        {JTAGC, 0x0A0, 1, "JTAGC decoded a factory code"},
        {JTAGC, 0x320, 1, "JTAGC decoded an opcode that selects no core"},
        {RUNNING, 0x26E, 32, "reserved OnCE register selected"},
        {RUNNING, 0x22D, 32, "partial PC FIFO read"},
        {RUNNING, 0x02D, 32, "PC FIFO written"},
        {RUNNING, 0x07C, 32, "scan of the wrong length"},
        {RUNNING, 0x220, 32, "debug register scanned without EDM"},
        {RUNNING, 0x210, 32, "CPUSCR scanned while the core ran"},
        {RUNNING, 0x191, 1, "GO while the core ran"},
        {RUNNING, 0x012, 31, "scan of the wrong length"},
        {WITH_EDM, 0x020, 32, "debug register written while the core ran"},
        {WITH_EDM, 0x220, 32, NULL},
        {HALTED, 0x111, 1, "GO without a fresh CPUSCR"},
        {HALTED, 0x091, 1, "GO or EX where it has no effect"},
        {HALTED, 0x010, 32, "scan of the wrong length"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct debugger *debugger = start_cores(state, 1, "steady");
        if (cases[i].setting == JTAGC)
            release_port(debugger);
        else if (cases[i].setting == WITH_EDM)
            once(debugger, 0x02E, 0x80000000);
        else if (cases[i].setting == HALTED)
            stop(debugger);
        scan_ir(debugger, cases[i].command, 10);
        scan_dr(debugger, 0, cases[i].bits);
        osr(debugger);
        expect_hazard(debugger, cases[i].hazard);
    }
}

static void wrong_resumes_are_hazards(void **state)
{
    static const struct {
        unsigned word;
        uint32_t flipped;
        const char *hazard;
    } cases[] = {
        {MSR, 0x4, "resume with wrong state: MSR"},     {PC, 0x100, "resume with wrong state: PC"},
        {CTL, 0x10000, "resume with wrong state: CTL"}, {CTL, 0x200000, "resume with wrong state: CTL"},
        {IR, 0x1, "resume with wrong state: IR"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct debugger *debugger = start_cores(state, 1, "steady");
        for (stop(debugger); !(debugger->saved[CTL] & 0xF000) != (cases[i].word == IR); stop(debugger))
            resume(debugger);
        debugger->saved[cases[i].word] ^= cases[i].flipped;
        resume(debugger);
        expect_hazard(debugger, cases[i].hazard);
    }
}

static void wrong_injections_are_hazards(void **state)
{
    static const struct {
        bool vle;
        uint32_t opcode, osr;
        const char *hazard;
    } cases[] = {
        {true, 0x63FF0000, 0x309, "instruction injected in the wrong encoding"},
        {false, 0x1BFFD000, 0x309, "injected instruction took an exception"},
        {false, 0x7FE0039C, 0x309, "injected instruction took an exception"}, /* mtpmr to an alias */
        {false, 0x7FF0639C, 0x209, "FFRA used with mtpmr"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct debugger *debugger = start_cores(state, 1, "steady");
        if (cases[i].vle)
            set_fault(debugger, "vle");
        stop(debugger);
        inject(debugger, cases[i].opcode, &debugger->r31);
        assert_int_equal(osr(debugger), cases[i].osr);
        expect_hazard(debugger, cases[i].hazard);
    }
}

static void wrong_settings_are_hazards(void **state)
{
    static const struct {
        unsigned pmr;
        uint32_t value;
        const char *hazard;
    } cases[] = {
        {PMLCA, 39 << 8, "reserved bits of a PMR written"},
        {PMLCA, 7 << 16, "event selected that the counter does not have"},
        {PMLCA + 2, 152 << 16, "event selected that the counter does not have"},
        {PMLCA + 1, 98 << 16, "counter chained to itself"},
        {PMLCB, 0x10000000, "undefined trigger selected"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct debugger *debugger = start_cores(state, 1, "steady");
        stop(debugger);
        write_pmr(debugger, cases[i].pmr, cases[i].value);
        expect_hazard(debugger, cases[i].hazard);
    }
}

static void inject_with(struct debugger *debugger, uint32_t msr, uint32_t ctl)
{
    stop(debugger);
    uint32_t words[CPUSCR_LENGTH] = {[MSR] = msr, [PC] = debugger->saved[PC], [IR] = 0x7FF0029C, [CTL] = ctl};
    scan_cpuscr(debugger, 0x110, words); /* mfpmr r31, PMC0 */
}

static void wrong_contexts_of_an_injection_are_hazards(void **state)
{
    static const struct {
        uint32_t msr, ctl;
        const char *hazard;
    } cases[] = {
        {0, 0, NULL},
        {0x8000, 0, "instruction injected with interrupts enabled"},
        {0x20000, 0, "instruction injected with interrupts enabled"},
        {0x4000, 0, "injected instruction took an exception"},
        {0, 0x10000, "instruction injected with status bits in CTL"},
        {0, 0x2, "instruction injected in the wrong encoding"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct debugger *debugger = start_cores(state, 1, "steady");
        inject_with(debugger, cases[i].msr, cases[i].ctl);
        expect_hazard(debugger, cases[i].hazard);
    }
}

static void wrong_sequences_are_hazards(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    scan_ir(debugger, 0x11, 5);
    expect_hazard(debugger, "OnCE command shorter than 10 bits");

    start_cores(state, 1, "steady");
    once(debugger, 0x012, 5);
    scan_cpuscr(debugger, 0x210, debugger->saved);
    expect_hazard(debugger, "CPUSCR scanned without EDM");

    start_cores(state, 1, "steady");
    once(debugger, 0x012, 0x8000);
    expect_hazard(debugger, "MMU bypass bits of OCR set");

    start_cores(state, 1, "steady");
    nexus(debugger, 0x30, true, 0);
    expect_hazard(debugger, "unknown Nexus register written");

    start_cores(state, 1, "steady");
    for (int entry = 0; entry < 9; entry++)
        once(debugger, 0x22D, 0);
    expect_hazard(debugger, "PC FIFO read again while still frozen");

    start_cores(state, 1, "steady");
    stop(debugger);
    inject(debugger, 0x7FFA03A6, &(uint32_t){0x1234}); /* mtspr SRR0, r31 */
    resume(debugger);
    expect_hazard(debugger, "resume with wrong state: an SPR");
}

static void a_stop_with_an_invalid_pc_cannot_resume(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    set_fault(debugger, "pc-invalid=2");
    for (uint32_t invalid = 0; invalid <= 0x800; invalid += 0x800) {
        expect_hazard(debugger, NULL);
        stop(debugger);
        assert_int_equal(debugger->saved[CTL] & 0x800, invalid);
        resume(debugger);
        run_us(debugger, 100);
    }
    const struct sim_truth *truth = sim_board_truth(debugger->board);
    assert_true(truth->hazard_count > 1);
    assert_string_equal(truth->hazards[truth->hazard_count - 1], "firmware crashed");
}

static void edm_wakes_a_breakpoint_that_the_firmware_left(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "breakpoint");
    assert_int_equal(osr(debugger), 0x201);
    stop(debugger);
    resume(debugger);
    run_us(debugger, 2000);
    assert_int_equal(osr(debugger), 0x209);
    stop(debugger);
    assert_int_equal(debugger->saved[PC], address_of(debugger, "tick_isr"));
    assert_int_equal(once(debugger, 0x231, 0), 0x80800000);
    once(debugger, 0x031, 0x80000000);
    once(debugger, 0x02F, UINT32_MAX);
    resume(debugger);
    run_us(debugger, 2000);
    assert_int_equal(osr(debugger), 0x201);
    assert_string_equal(json_string_value(truth_at(debugger, "left_changed/1/register")), "DBCR0");
    expect_hazard(debugger, NULL);
}

static void test_logic_reset_drops_edm_and_leaves_the_halt(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    stop(debugger);
    send_tms(debugger, 0x1F, 6);
    expect_hazard(debugger, "Test-Logic-Reset while attached");
    scan_ir(debugger, 0x11, 5);
    assert_int_equal(once(debugger, 0x22E, 0), 0);
    assert_int_equal(osr(debugger), 0x209);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        debugger_test(correct_stops_leave_the_results_alone),
        debugger_test(a_damaged_register_shows_in_the_results),
        debugger_test(the_fifo_samples_without_a_halt),
        debugger_test(nexus_reaches_memory),
        debugger_test(cpuscr_moves_in_words_too),
        debugger_test(changes_are_listed_until_they_are_undone),
        debugger_test(a_censored_chip_gives_only_its_idcode),
        debugger_test(a_late_resume_is_clamp),
        debugger_test(swd_is_noticed),
        debugger_test(wrong_scans_are_hazards),
        debugger_test(wrong_resumes_are_hazards),
        debugger_test(wrong_injections_are_hazards),
        debugger_test(wrong_settings_are_hazards),
        debugger_test(wrong_contexts_of_an_injection_are_hazards),
        debugger_test(wrong_sequences_are_hazards),
        debugger_test(a_stop_with_an_invalid_pc_cannot_resume),
        debugger_test(edm_wakes_a_breakpoint_that_the_firmware_left),
        debugger_test(test_logic_reset_drops_edm_and_leaves_the_halt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
