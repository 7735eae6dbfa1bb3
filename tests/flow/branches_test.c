/* The MTB's records against the board's own list of branches. */
#include <string.h>

#include "profile/branches.h"
#include "symbols/by_name.h"
#include "tests/flow/flow_run.h"

#define MTB_MASTER 0x41006004U
#define MTB_ENABLED 0x80000000U

static struct flow_run *start(const char *chip, const char *firmware, const char *buffer)
{
    struct flow_run *run = flow_run_open(chip, firmware);
    run->probe->info.rom_table = chip ? 0x41003000 : 0xE00FF000;
    flow_run_start(run, PP_METHOD_PCSR, (struct pp_feature_request){.branches = true, .mtb_buffer = buffer});
    return run;
}

static uint64_t true_count(const struct sim_trace_truth *truth, const struct pp_branch_row *row)
{
    uint64_t count = 0;
    for (const struct sim_branch *branch = truth->branches; branch < truth->branches + truth->branch_count;
         branch++)
        if (branch->source == row->from && branch->destination == row->to &&
            strcmp(branch->kind, pp_branch_kind_name(row->kind)) == 0)
            count += branch->count;
    return count;
}

static void every_record_is_counted_with_its_kind(void **state)
{
    (void)state;
    struct flow_run *run = start("samd21", "samd21", "mtb_buffer");
    flow_run_for(run, 4);
    flow_run_end(run);
    const struct sim_truth *truth = sim_board_truth(run->board);
    const struct pp_branch_summary *branches = run->summary->branches;
    assert_non_null(branches);
    const uint64_t unread = 128; /* The last filling. */
    uint64_t missed = 0;
    for (const struct pp_branch_row *row = branches->branches; row < branches->branches + branches->count;
         row++) {
        if (row->kind == PP_BRANCH_EXCEPTION)
            assert_string_equal(row->destination.function->name, "SysTick_Handler");
        else if (row->kind == PP_BRANCH_EXCEPTION_RETURN)
            assert_string_equal(row->source.function->name, "SysTick_Handler");
        else
            assert_in_range(true_count(&truth->trace, row), row->count, row->count + unread);
        missed += row->kind < PP_BRANCH_EXCEPTION ? true_count(&truth->trace, row) - row->count : 0;
    }
    print_message("%llu records of %llu, in %llu runs\n", (unsigned long long)branches->records,
                  (unsigned long long)truth->trace.mtb_records, (unsigned long long)branches->runs);
    assert_true(missed <= unread && branches->records > 2000);
    assert_true(branches->records + branches->by_kind[PP_BRANCH_EXCEPTION] + branches->runs + unread >=
                truth->trace.mtb_records);
    for (unsigned kind = PP_BRANCH_CALL; kind < PP_BRANCH_KINDS; kind++)
        assert_true(branches->by_kind[kind] > 0 || kind == PP_BRANCH_JUMP);

    struct pp_named_symbol buffer;
    assert_true(pp_symbols_by_name(run->symbols, "mtb_buffer", PP_SYMBOL_DATA, &buffer, NULL));
    assert_int_equal(truth->trace.mtb_lowest, buffer.address);
    assert_int_equal(truth->trace.mtb_end, buffer.address + buffer.size);
    assert_int_equal(truth->trace.stack_count, 0);
    uint32_t registers[3];
    assert_true(sim_board_read(run->board, MTB_MASTER - 4, registers, 3));
    assert_int_equal(registers[0] | registers[1] | registers[2], 0);
    flow_run_close(run);
}

static void expect_refusal(struct flow_run *run, const char *words)
{
    flow_run_for(run, 0.6);
    flow_run_end(run);
    if (!strstr(flow_run_warning(run, PP_WARN_NO_BRANCHES), words))
        fail_msg("the warning is '%s'", flow_run_warning(run, PP_WARN_NO_BRANCHES));
    assert_null(run->summary->branches);
    assert_true(run->summary->samples.total > 0);
    assert_int_equal(sim_board_truth(run->board)->trace.mtb_records, 0);
    flow_run_close(run);
}

static void writes_only_to_a_buffer_that_is_sure_to_be_free(void **state)
{
    (void)state;
    expect_refusal(start("samd21", "samd21", NULL), "--mtb-buffer");
    expect_refusal(start("samd21", "samd21", "mtb_bufer"), "mtb_buffer");
    expect_refusal(start("samd21", "samd21", "result"), "has 4 bytes");
    expect_refusal(start("samd21", "samd21", "vectors"), "is not in the RAM");
    expect_refusal(start(NULL, "calls-O2", "mtb_buffer"), "has no MTB");

    struct flow_run *run = start("samd21", "samd21", "mtb_buffer");
    struct sim_error err;
    assert_true(sim_board_load(run->board, PP_FIRMWARE_DIR "/samd21-O0.elf", &err));
    flow_run_slow_down(run, SLOW_HZ);
    expect_refusal(run, "not known to be the firmware");
}

static void leaves_an_mtb_that_is_in_use(void **state)
{
    (void)state;
    struct flow_run *run = start("samd21", "samd21", "mtb_buffer");
    assert_true(sim_board_write(run->board, MTB_MASTER, MTB_ENABLED));
    flow_run_for(run, 0.6);
    flow_run_end(run);
    uint32_t master;
    assert_true(sim_board_read(run->board, MTB_MASTER, &master, 1));
    assert_int_equal(master, MTB_ENABLED);
    assert_non_null(strstr(flow_run_warning(run, PP_WARN_NO_BRANCHES), "is using the MTB"));
    flow_run_close(run);
}

static void reads_lists_of_kinds(void **state)
{
    (void)state;
    unsigned kinds = 0;
    assert_true(pp_branch_kinds_parse(" Call, return;\r\n", &kinds));
    assert_false(pp_branch_kinds_parse("jump,calls", &kinds) || pp_branch_kinds_parse(",", &kinds));
    assert_int_equal(kinds, 1 << PP_BRANCH_CALL | 1 << PP_BRANCH_RETURN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_record_is_counted_with_its_kind),
        cmocka_unit_test(writes_only_to_a_buffer_that_is_sure_to_be_free),
        cmocka_unit_test(leaves_an_mtb_that_is_in_use),
        cmocka_unit_test(reads_lists_of_kinds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
