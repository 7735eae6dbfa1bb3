#include "probe/native/swo_pump.h"

#include "probe/adi/debug_port.h"
#include "tests/test.h"

enum {
    BUFFER_BYTES = 4096
};

/* Each drain finds the next of `fills` bytes, and the last of them from then on. */
struct fake_adapter {
    struct pp_adapter adapter;
    const size_t *fills;
    size_t fill_count, drains;
};

static bool read_next_fill(struct pp_adapter *adapter, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    static const uint8_t trace[BUFFER_BYTES];
    struct fake_adapter *fake = (struct fake_adapter *)adapter;
    size_t size = fake->fills[fake->drains < fake->fill_count ? fake->drains : fake->fill_count - 1];
    (void)err;
    fake->drains++;
    *overran |= size == BUFFER_BYTES;
    pp_buffer_append(bytes, trace, size);
    return true;
}

static size_t bytes_of_one_take(const size_t *fills, size_t count)
{
    static const struct pp_adapter_ops operations = {.swo_read = read_next_fill};
    struct fake_adapter fake = {{.ops = &operations, .info.swo_buffer_bytes = BUFFER_BYTES}, fills, count, 0};
    struct pp_swo_pump pump = {.adapter = &fake.adapter, .running = true};
    struct pp_buffer bytes = {0};
    bool overran = false;
    assert_true(pp_swo_pump_take(&pump, &bytes, &overran, NULL));
    size_t size = bytes.size;
    pp_buffer_free(&bytes);
    pp_buffer_free(&pump.bytes);
    return size;
}

static void a_backlog_is_drained_until_it_is_small_but_not_for_ever(void **state)
{
    (void)state;
    assert_int_equal(bytes_of_one_take((const size_t[]){700}, 1), 700);
    assert_int_equal(bytes_of_one_take((const size_t[]){3500, 2500, 700}, 3), 6700);
    assert_in_range(bytes_of_one_take((const size_t[]){BUFFER_BYTES}, 1), 2 * BUFFER_BYTES, 8 * BUFFER_BYTES);
}

struct noisy_engine {
    struct pp_engine engine;
    unsigned failures_left;
};

static enum pp_outcome write_noisily(struct pp_engine *engine, const struct pp_mem_ap *port, uint32_t address,
                                     uint32_t value, unsigned size, pp_error *err)
{
    (void)port, (void)address, (void)value, (void)size, (void)err;
    return ((struct noisy_engine *)engine)->failures_left-- ? PP_OUTCOME_GARBLED : PP_OUTCOME_OK;
}

static bool count_turn(void *turns, pp_error *err)
{
    (void)err;
    ++*(unsigned *)turns;
    return true;
}

static void the_pump_gets_a_turn_before_each_retry(void **state)
{
    (void)state;
    static const struct pp_engine_ops operations = {.write = write_noisily};
    struct noisy_engine noisy = {{.ops = &operations, .memory_only = true}, 3};
    unsigned turns = 0;
    struct pp_debug_port port = {
        .engine = &noisy.engine, .between_tries = count_turn, .context = &turns, .connected = true};
    assert_true(pp_debug_port_write(&port, &(struct pp_mem_ap){0}, 0, 0, 4, NULL));
    assert_int_equal(turns, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_backlog_is_drained_until_it_is_small_but_not_for_ever),
        cmocka_unit_test(the_pump_gets_a_turn_before_each_retry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
