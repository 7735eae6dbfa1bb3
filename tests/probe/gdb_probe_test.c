/* The GDB probe against servers with other habits than OpenOCD's. */
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "probe/probe.h"
#include "tests/probe/mock_gdb_server.h"
#include "tests/test.h"

static const char openocd[] =
    "PacketSize=4000;qXfer:features:read+;qXfer:threads:read+;QStartNoAckMode+;vContSupported+";

static struct pp_probe *open_on(struct mock_gdb_server *server, struct pp_probe_options options,
                                pp_error *err)
{
    mock_gdb_start(server);
    options.spec = server->spec;
    return pp_probe_open(&options, err);
}

static struct pp_probe *attach(struct mock_gdb_server *server)
{
    pp_error error = {0};
    struct pp_probe *probe = open_on(server, (struct pp_probe_options){.allow_halt = true}, &error);
    assert_string_equal(error.message, "");
    return probe;
}

static void finish(struct pp_probe *probe, struct mock_gdb_server *server)
{
    pp_probe_close(probe);
    mock_gdb_stop(server);
    assert_false(server->halted);
}

static void expect_true_reads(struct pp_probe *probe)
{
    uint32_t addresses[40];
    uint32_t words[300];
    assert_true(probe->ops->read(probe, MOCK_RAM, words, PP_COUNT(words), NULL));
    for (size_t i = 0; i < PP_COUNT(words); i++)
        assert_int_equal(words[i], MOCK_RAM + 4 * i);
    for (uint32_t i = 0; i < PP_COUNT(addresses); i++)
        addresses[i] = i == 7 ? 0 : MOCK_RAM + 64 * i;
    assert_true(probe->ops->read_list(probe, addresses, words, PP_COUNT(addresses), NULL));
    assert_memory_equal(words, addresses, sizeof addresses);
}

static void each_server_is_resumed_its_own_way(void **state)
{
    (void)state;
    struct mock_gdb_server servers[] = {
        {.features = openocd, .resume_command = "resume"},
        {.features = "QStartNoAckMode+;qXfer:threads:read+;QNonStop+;PacketSize=800",
         .resume_command = "continue"},
        {.features = "PacketSize=4000;QStartNoAckMode+", .resume_command = "go"},
        {.features = "PacketSize=3fff", .resume_command = "resume", .most_read_bytes = 128},
        {.features = "PacketSize=1"},
        {.needs_attach = true},
        {.noisy = true},
        {.features = openocd, .resume_command = "resume", .zero_every = 1000},
    };
    for (struct mock_gdb_server *server = servers; server < servers + PP_COUNT(servers); server++) {
        struct pp_probe *probe = attach(server);
        assert_true(probe->info.opening_halt_ns > 0);
        expect_true_reads(probe);
        finish(probe, server);
        assert_int_equal(server->writes, !server->resume_command);
        assert_true(server->detached);
    }
}

static void no_halt_is_counted_where_there_was_none(void **state)
{
    (void)state;
    struct mock_gdb_server server = {.never_halts = true};
    struct pp_probe *probe = attach(&server);
    assert_int_equal(probe->info.opening_halt_ns, 0);
    finish(probe, &server);
    assert_int_equal(server.writes, 0);
}

static void expect_refusal(struct mock_gdb_server *server, struct pp_probe_options options,
                           enum pp_status code, const char *words)
{
    pp_error error;
    assert_null(open_on(server, options, &error));
    finish(NULL, server);
    if (!strstr(error.message, words))
        fail_msg("'%s' lacks '%s'", error.message, words);
    assert_int_equal(error.code, code);
}

static void a_useless_server_is_refused_and_the_core_runs(void **state)
{
    (void)state;
    struct {
        struct mock_gdb_server server;
        enum pp_status code;
        const char *words;
    } cases[] = {
        {{.halts_for_reads = true}, PP_E_UNSUPPORTED, "cannot read memory while the core runs"},
        {{.refuses_reads_while_running = true}, PP_E_UNSUPPORTED, "cannot read memory while the core runs"},
        {{.gives_zeros = true}, PP_E_UNSUPPORTED, "gives zeros"},
        {{.fixed_answer = "220 another service\r\n"}, PP_E_PROBE, "does not answer"},
        {{.fixed_answer = "$OK#00$OK#00$OK#00$OK#00"}, PP_E_PROBE, "damaged packets"},
        {{.fixed_answer = "-"}, PP_E_PROBE, "rejects every request"},
    };
    for (size_t i = 0; i < PP_COUNT(cases); i++)
        expect_refusal(&cases[i].server, (struct pp_probe_options){.allow_halt = true}, cases[i].code,
                       cases[i].words);
}

static void another_kind_of_core_is_not_written_to(void **state)
{
    (void)state;
    struct mock_gdb_server server = {.not_a_cortex_m = true};
    expect_refusal(&server, (struct pp_probe_options){.allow_halt = true}, PP_E_UNSUPPORTED, "Cortex-M");
    assert_int_equal(server.writes, 0);
}

static void a_halt_past_the_limit_ends_the_run(void **state)
{
    (void)state;
    struct mock_gdb_server server = {.greeting_delay_ms = 550};
    expect_refusal(&server, (struct pp_probe_options){.allow_halt = true, .max_halt_ns = 500 * PP_MS},
                   PP_E_NEEDS_HALT, "it runs again");
}

static void a_failed_read_among_many_spoils_no_later_one(void **state)
{
    (void)state;
    struct mock_gdb_server server = {.features = openocd};
    struct pp_probe *probe = attach(&server);
    const uint32_t addresses[] = {MOCK_RAM, MOCK_HOLE, MOCK_RAM + 4, MOCK_RAM + 8};
    uint32_t words[4];
    pp_error error;
    assert_false(probe->ops->read_list(probe, addresses, words, 4, &error));
    assert_int_equal(error.code, PP_E_TARGET);
    expect_true_reads(probe);

    server.gives_zeros = true;
    assert_false(probe->ops->read(probe, MOCK_RAM, words, 4, &error));
    assert_false(probe->ops->read_repeated(probe, MOCK_RAM, words, 4, &error));
    assert_int_equal(error.code, PP_E_TARGET);
    server.gives_zeros = false;
    expect_true_reads(probe);

    server.hangs_up = true;
    assert_false(probe->ops->read_repeated(probe, MOCK_RAM, words, 4, &error));
    assert_int_equal(error.code, PP_E_PROBE);
    finish(probe, &server);
}

static void the_server_is_asked_for_swo_at_our_rate(void **state)
{
    (void)state;
    struct mock_gdb_server server = {0};
    struct pp_probe *probe = attach(&server);
    assert_true(probe->ops->swo_serve(probe, 6000000, NULL));
    finish(probe, &server);
    assert_int_equal(server.swo_baud, 6000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_server_is_resumed_its_own_way),
        cmocka_unit_test(no_halt_is_counted_where_there_was_none),
        cmocka_unit_test(a_useless_server_is_refused_and_the_core_runs),
        cmocka_unit_test(another_kind_of_core_is_not_written_to),
        cmocka_unit_test(a_halt_past_the_limit_ends_the_run),
        cmocka_unit_test(a_failed_read_among_many_spoils_no_later_one),
        cmocka_unit_test(the_server_is_asked_for_swo_at_our_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
