/* Stops of the virtual e200, over its bit-bang port and a link that can be cut at any request. */
#include <stdlib.h>
#include <string.h>

#include "base/os/clock.h"
#include "base/os/path.h"
#include "base/os/socket.h"
#include "protocols/bits.h"
#include "targets/catalog.h"
#include "targets/counters/engine.h"
#include "targets/e200/e200.h"
#include "tests/sim/live_board.h"

struct link {
    struct pp_probe probe;
    struct pp_socket *socket;
    unsigned requests;
    unsigned first_lost, lost_count; /* These requests fail; none if the count is 0. */
    bool carries_first_lost;         /* Only its reply is lost. */
    enum pp_status failure;
    unsigned reset_from; /* RESET is held from this request on; never if it is 0. */
};

static void shift_bits(struct link *link, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo, size_t bits)
{
    struct pp_buffer sent = {0};
    struct pp_buffer received = {0};
    for (size_t i = 0; i < bits; i++) {
        char low = (char)('0' + 2 * pp_bits_get(tms, i, 1) + pp_bits_get(tdi, i, 1));
        const char clock[] = {low, 'R', (char)(low + 4)};
        pp_buffer_append(&sent, clock, sizeof clock);
    }
    assert_true(pp_socket_send(link->socket, sent.data, sent.size));
    while (received.size < bits) {
        pp_socket_acknowledge_at_once(link->socket);
        assert_true(pp_socket_receive(link->socket, &received, PP_SECOND));
    }
    for (size_t i = 0; i < bits; i++)
        pp_bits_put(tdo, i, received.data[i] == '1', 1);
    pp_buffer_free(&sent);
    pp_buffer_free(&received);
}

static bool shift(struct pp_probe *probe, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo, size_t bits,
                  pp_error *err)
{
    struct link *link = (struct link *)probe;
    unsigned request = link->requests++;
    if (request && request == link->reset_from)
        assert_true(pp_socket_send(link->socket, "s", 1));
    bool lost = request >= link->first_lost && request - link->first_lost < link->lost_count;
    if (!lost || (request == link->first_lost && link->carries_first_lost))
        shift_bits(link, tms, tdi, tdo, bits);
    return !lost || pp_fail(err, link->failure, "the cable was pulled");
}

static bool wait_for(struct pp_probe *probe, uint64_t ns, pp_error *err)
{
    (void)probe;
    (void)err;
    pp_sleep_ns(ns);
    return true;
}

static uint64_t now_ns(struct pp_probe *probe)
{
    (void)probe;
    return pp_now_ns();
}

static struct link open_link(void **state, const char *firmware)
{
    static const struct pp_probe_ops operations = {.jtag_shift = shift, .wait = wait_for, .now_ns = now_ns};
    struct live_board *board = live_start(state, firmware, "--chip=mpc5674f");
    struct pp_endpoint endpoint = {
        "127.0.0.1", (uint16_t)strtoul(strrchr(strstr(board->text, "bitbang="), '=') + 1, NULL, 10)};
    struct link link = {.probe = {.ops = &operations, .info = {.identity = "test"}},
                        .socket = pp_socket_connect(&endpoint, PP_SECOND, NULL)};
    assert_non_null(link.socket);
    setenv("XDG_STATE_HOME", board->folder, 1);
    pp_sleep_ns(20 * PP_MS); /* The firmware sets up its vectors. */
    return link;
}

static void close_link(struct link *link)
{
    char folder[PP_PATH_SIZE];
    assert_true(pp_path_state(folder, NULL));
    pp_path_remove(folder);
    assert_false(pp_path_exists(folder)); /* So no notes were left in it. */
    pp_socket_close(link->socket);
}

static json_int_t self_checks(const json_t *truth, const char *outcome)
{
    return json_integer_value(json_object_get(json_object_get(truth, "self_checks"), outcome));
}

static void assert_given_back(struct live_board *board)
{
    const json_t *truth = live_fresh_truth(board);
    const json_t *hazard = json_array_get(json_object_get(truth, "hazards"), 0);
    const json_t *change = json_array_get(json_object_get(truth, "left_changed"), 0);
    assert_string_equal(hazard ? json_string_value(hazard) : "", "");
    assert_string_equal(change ? json_string_value(json_object_get(change, "register")) : "", "");
    assert_true(json_is_false(json_object_get(truth, "halted")));
    assert_int_equal(self_checks(truth, "failed"), 0);
}

static void assert_firmware_goes_on(struct live_board *board)
{
    json_int_t passed = self_checks(live_fresh_truth(board), "passed");
    for (uint64_t end_ns = pp_now_ns() + 20 * PP_SECOND;
         self_checks(live_fresh_truth(board), "passed") < passed + 2;)
        assert_true(pp_now_ns() < end_ns);
    assert_given_back(board);
}

/* Only the architecture, with no scheduler to choose the moments. */
static struct pp_attachment *attach(struct link *link, pp_error *err)
{
    static const struct pp_source_options options = {
        .target = "mpc5674f", .journal_on_disk = true, .allow_halt = true};
    struct pp_attachment *attachment = calloc(1, pp_e200.attachment_size);
    assert_non_null(attachment);
    *attachment = (struct pp_attachment){.probe = &link->probe, .options = &options};
    assert_true(pp_catalog_find(options.target, &attachment->chip, attachment->target_name, NULL));
    if (!pp_e200.attach(attachment, err))
        fail_msg("%s", err->message);
    return attachment;
}

static bool detach(struct pp_attachment *attachment)
{
    bool ok = pp_e200.detach(attachment, NULL);
    pp_event_list_free(&attachment->events);
    free(attachment);
    return ok;
}

/* Every third stop changes the events, and the last gives the counters back. */
static bool make_stops(struct pp_attachment *attachment, unsigned count, uint64_t pause_ns, pp_error *err)
{
    static const struct pp_counted_event events[] = {{.code = 1}, {.code = 2, .gated = true}, {.code = 15}};
    static const struct pp_counter_plan plans[] = {
        {.slots = {{&events[0], 0, false}, {&events[1], 1, false}}, .count = 2},
        {.slots = {{&events[2], 1, false}, {&events[0], 2, true}}, .count = 2},
        {.count = 0},
    };
    const struct pp_gate gate = {.kind = PP_GATE_BETWEEN, .start = 0x1000, .end = 0x1100};
    struct pp_counter_hardware hardware = {0};
    void *engine = pp_e200_counters.open(attachment, &gate, &hardware, err);
    bool ok = engine;
    for (unsigned stop = 0; ok && stop < count; stop++) {
        const struct pp_counter_plan *next = stop + 1 == count ? &plans[2]
                                             : stop % 3        ? NULL
                                                               : &plans[stop / 3 % 2];
        struct pp_exchange result = {0};
        ok = pp_e200_counters.exchange(engine, 0, next, &result, err);
        assert_int_equal(result.trouble, 0);
        pp_sleep_ns(pause_ns);
    }
    if (engine)
        pp_e200_counters.close(engine, NULL);
    return ok;
}

static void check_a_thousand_stops(void **state, const char *firmware)
{
    struct link link = open_link(state, firmware);
    pp_error err;
    struct pp_attachment *attachment = attach(&link, &err);
    json_int_t before = self_checks(live_fresh_truth(*state), "passed");
    if (!make_stops(attachment, 1000, 100 * PP_US, &err))
        fail_msg("%s", err.message);
    assert_true(detach(attachment));
    const json_t *truth = live_fresh_truth(*state);
    assert_int_equal(json_integer_value(json_object_get(truth, "halts")), 1000);
    assert_true(self_checks(truth, "passed") > before);
    print_message("%d results checked meanwhile\n", (int)(self_checks(truth, "passed") - before));
    assert_firmware_goes_on(*state);
    close_link(&link);
}

static void a_thousand_stops_leave_book_e_results_alone(void **state)
{
    check_a_thousand_stops(state, "e200-checked");
}

static void a_thousand_stops_leave_vle_results_alone(void **state)
{
    check_a_thousand_stops(state, "e200-vle");
}

static void count_in_five_stops(struct link *link)
{
    pp_error err;
    unsigned lost_count = link->lost_count;
    link->lost_count = 0;
    struct pp_attachment *attachment = attach(link, &err);
    link->lost_count = lost_count;
    link->requests = 0;
    make_stops(attachment, 5, 0, &err);
    detach(attachment);
}

static void ignore_batch(void *context, const struct pp_batch *batch)
{
    (void)context;
    (void)batch;
}

/* The period is so short that the core is back at the vector whenever it is looked at. */
static void sample_on_an_event(struct link *link)
{
    static const char *const events[] = {"instructions", NULL};
    const struct pp_source_options options = {.target = "mpc5674f",
                                              .journal_on_disk = true,
                                              .allow_halt = true,
                                              .allow_interrupt = true,
                                              .counting = {.events = events, .sample_period = 40}};
    const struct pp_sink sink = {ignore_batch, NULL};
    unsigned lost_count = link->lost_count;
    link->lost_count = 0;
    struct pp_source *source = pp_source_attach(&link->probe, &options, NULL);
    assert_non_null(source);
    link->lost_count = lost_count;
    link->requests = 0;
    while (link->requests < 24 && pp_source_step(source, sink, NULL))
        continue;
    pp_source_finish(source, sink, NULL);
    pp_source_detach(source, NULL);
}

/* Cuts the link before and after each of the first `requests`: for good, and for that request alone. */
static void cut_everywhere(void **state, void (*run)(struct link *link), unsigned requests)
{
    struct link link = open_link(state, "e200-checked");
    unsigned left_halted = 0;
    /* The quick run takes every fifth case, which still has some of each kind. */
    const unsigned stride = pp_environment("PP_FULL_TESTS") ? 1 : 5;
    for (unsigned cut = 0; cut < 4 * requests; cut += stride) {
        bool for_good = cut & 2;
        link.first_lost = cut / 4;
        link.carries_first_lost = cut & 1;
        link.lost_count = for_good ? UINT32_MAX : 1;
        link.failure = for_good ? PP_E_PROBE : PP_E_TARGET;
        run(&link);
        link.lost_count = 0;
        if (for_good) {
            left_halted += json_is_true(json_object_get(live_fresh_truth(*state), "halted"));
            pp_error err;
            assert_true(detach(attach(&link, &err)));
        }
        assert_given_back(*state);
    }
    assert_true(left_halted > 0);
    print_message("%u cuts left the core halted until the next run\n", left_halted);
    assert_firmware_goes_on(*state);
    close_link(&link);
}

static void counting_survives_a_cut_at_any_request(void **state)
{
    cut_everywhere(state, count_in_five_stops, 32);
}

static void sampling_on_an_event_survives_a_cut_at_any_request(void **state)
{
    cut_everywhere(state, sample_on_an_event, 24);
}

static void a_core_that_enters_reset_is_not_asked_again(void **state)
{
    struct link link = open_link(state, "e200-checked");
    pp_error err;
    struct pp_attachment *attachment = attach(&link, &err);
    link.reset_from = link.requests + 1; /* Between the look at the core and the request to stop. */
    assert_false(pp_e200_visit(&pp_e200_of(attachment)->cores[0], NULL, NULL, &err));
    assert_non_null(strstr(err.message, "held in reset"));
    assert_true(pp_socket_send(link.socket, "r", 1));
    assert_true(detach(attachment));
    assert_true(json_is_false(json_object_get(live_fresh_truth(*state), "halted")));
    close_link(&link);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        live_test(a_thousand_stops_leave_book_e_results_alone),
        live_test(a_thousand_stops_leave_vle_results_alone),
        live_test(a_core_that_enters_reset_is_not_asked_again),
        live_test(counting_survives_a_cut_at_any_request),
        live_test(sampling_on_an_event_survives_a_cut_at_any_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
