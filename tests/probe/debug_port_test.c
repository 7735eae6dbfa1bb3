/* The debug port's decisions, over an engine that answers as told. */
#include "probe/adi/debug_port.h"

#include <limits.h>

#include "probe/adi/access_port.h"
#include "probe/adi/registers.h"
#include "tests/test.h"

/* As on a CMSIS-DAP probe, a write of ABORT is followed by a read of RDBUFF, which waits for the bus. */
struct fake_engine {
    struct pp_engine engine;
    uint32_t id, control;
    unsigned stalled_tries, aborts, connections;
};

static struct fake_engine *fake_of(struct pp_engine *engine)
{
    return (struct fake_engine *)engine;
}

static enum pp_outcome connect_port(struct pp_engine *engine, enum pp_swd_wake from, uint32_t target_select,
                                    uint32_t *id, pp_error *err)
{
    (void)from, (void)target_select, (void)err;
    fake_of(engine)->connections++;
    *id = 0x2BA01477;
    return fake_of(engine)->stalled_tries ? PP_OUTCOME_WAIT : PP_OUTCOME_OK;
}

static enum pp_outcome access_register(struct pp_engine *engine, uint32_t port, uint32_t offset, bool read,
                                       uint32_t *value, pp_error *err)
{
    (void)err;
    struct fake_engine *fake = fake_of(engine);
    if (port != PP_DEBUG_PORT) {
        *value = offset == AP_IDR ? fake->id : offset == AP_CSW ? fake->control : 0;
    } else if (read) {
        *value = 0xF0000000;
    } else if (offset == DP_ABORT && *value & ABORT_TRANSFER) {
        fake->aborts++;
        fake->stalled_tries = 0;
    }
    return fake->stalled_tries ? PP_OUTCOME_WAIT : PP_OUTCOME_OK;
}

static enum pp_outcome write_memory(struct pp_engine *engine, const struct pp_mem_ap *port, uint32_t address,
                                    uint32_t value, unsigned size, pp_error *err)
{
    (void)port, (void)address, (void)value, (void)size, (void)err;
    if (!fake_of(engine)->stalled_tries)
        return PP_OUTCOME_OK;
    fake_of(engine)->stalled_tries--;
    return PP_OUTCOME_WAIT;
}

static const struct pp_engine_ops operations = {
    .connect = connect_port, .access = access_register, .write = write_memory};

static void a_slow_transfer_is_waited_for(void **state)
{
    (void)state;
    struct fake_engine fake = {.engine.ops = &operations, .stalled_tries = 5};
    struct pp_debug_port port = {.engine = &fake.engine, .connected = true};
    assert_true(pp_debug_port_write(&port, &(struct pp_mem_ap){0}, 0, 0, 4, NULL));
    assert_int_equal(fake.aborts + fake.connections + port.wire_errors, 0);
}

static void a_stuck_transfer_is_aborted_and_the_wire_not_blamed(void **state)
{
    (void)state;
    struct fake_engine fake = {.engine.ops = &operations, .stalled_tries = UINT_MAX};
    struct pp_debug_port port = {.engine = &fake.engine, .connected = true};
    assert_false(pp_debug_port_write(&port, &(struct pp_mem_ap){0}, 0, 0, 4, NULL));
    assert_int_equal(fake.aborts, 1);
    assert_int_equal(port.wire_errors, 0);
    assert_true(port.connected);
}

static uint32_t control_for(uint32_t id, uint32_t found)
{
    struct fake_engine fake = {.engine.ops = &operations, .id = id, .control = found | CSW_DEVICE_ENABLED};
    struct pp_debug_port port = {.engine = &fake.engine};
    struct pp_memory_port memory;
    assert_true(pp_access_port_open(&port, 0, &memory, NULL));
    return memory.ap.control;
}

static void accesses_are_secure_only_where_the_chip_allows_it(void **state)
{
    (void)state;
    assert_int_equal(control_for(0x14770015, 0x43800000), 0x23000000);
    assert_int_equal(control_for(0x14770015, 0x03000000), 0x63000000);
    assert_int_equal(control_for(0x84770001, 0x03000000), 0x63000000);
    assert_int_equal(control_for(0x24770011, 0x03000000), 0x23000000); /* The bit is reserved on an M4. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_transfer_is_waited_for),
        cmocka_unit_test(a_stuck_transfer_is_aborted_and_the_wire_not_blamed),
        cmocka_unit_test(accesses_are_secure_only_where_the_chip_allows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
