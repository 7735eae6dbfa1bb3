/* The SWD codec, against the wires of real chips as a logic analyser saw them. */
#include "protocols/swd.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/os/path.h"
#include "protocols/bits.h"
#include "tests/test.h"

enum {
    SWCLK = 1,
    SWDIO = 2,
    MOST_CLOCKS = 1 << 18,
    DPIDR_REQUEST = 0xA5,
    LEAST_RESET_CLOCKS = 50,
};

/* The line at each rising edge, which is what the host drove, and at the falling edge after it. */
struct wire {
    size_t clocks;
    uint8_t from_host[MOST_CLOCKS / 8], from_target[MOST_CLOCKS / 8];
};

struct tally {
    size_t answers[PP_SWD_BAD_PARITY + 1];
    uint32_t first_read;
};

static struct wire *load_wire(const char *name)
{
    char path[PP_PATH_SIZE];
    snprintf(path, sizeof path, "%s/captures/swd/%s.sr", PP_SHARED_DIR, name);
    if (!pp_path_exists(path))
        skip();
    setenv("CAPTURE", path, true);
    FILE *samples = popen("unzip -p \"$CAPTURE\" 'logic-1-*'", "r"); /* NOLINT(cert-env33-c) */
    struct wire *wire = calloc(1, sizeof *wire);
    assert_non_null(samples);
    assert_non_null(wire);
    for (int before = getc(samples), now; (now = getc(samples)) != EOF; before = now) {
        assert_true(wire->clocks < MOST_CLOCKS);
        if (now & ~before & SWCLK)
            pp_bits_put(wire->from_host, wire->clocks++, (now & SWDIO) != 0, 1);
        else if (before & ~now & SWCLK && wire->clocks)
            pp_bits_put(wire->from_target, wire->clocks - 1, (before & SWDIO) != 0, 1);
    }
    assert_int_equal(pclose(samples), 0);
    return wire;
}

/* Whether a request begins there. If so, our encoding of that transfer must be what the real host drove. */
static bool take_transfer(const struct wire *wire, size_t at, struct tally *tally)
{
    uint64_t seen = pp_bits_get(wire->from_host, at, PP_SWD_TRANSFER_BITS);
    if ((seen & 0xC1) != 0x81)
        return false;
    const struct pp_swd_transfer transfer = {seen & 2, seen & 4, seen >> 1 & 0xC, (uint32_t)(seen >> 13)};
    struct pp_swd_batch batch = {0};
    pp_swd_batch_add(&batch, transfer);
    uint64_t driven = pp_bits_get(batch.driven, 0, PP_SWD_TRANSFER_BITS);
    assert_int_equal(pp_bits_get(batch.out, 0, PP_SWD_TRANSFER_BITS), seen & driven);

    uint8_t in[8];
    uint32_t value = 0;
    pp_bits_put(in, 0, pp_bits_get(wire->from_target, at, PP_SWD_TRANSFER_BITS), PP_SWD_TRANSFER_BITS);
    tally->answers[pp_swd_batch_answer(in, 0, transfer.read, &value)]++;
    if (!tally->first_read)
        tally->first_read = value;
    return true;
}

/* From the first read of DPIDR after a line reset. */
static struct tally walk(const char *name)
{
    struct wire *wire = load_wire(name);
    struct tally tally = {0};
    size_t at = LEAST_RESET_CLOCKS;
    while (at < wire->clocks && pp_bits_get(wire->from_host, at - 2, 10) != DPIDR_REQUEST << 2)
        at++;
    while (at + PP_SWD_TRANSFER_BITS <= wire->clocks)
        at += take_transfer(wire, at, &tally) ? PP_SWD_TRANSFER_BITS : 1;
    free(wire);
    return tally;
}

static void an_nrf51_is_attached(void **state)
{
    (void)state;
    struct tally tally = walk("nrf51-init");
    assert_int_equal(tally.first_read, 0x0BB11477);
    assert_memory_equal(tally.answers, (size_t[PP_SWD_BAD_PARITY + 1]){[PP_SWD_OK] = 53},
                        sizeof tally.answers);
}

static void a_wait_is_followed_by_faults_with_their_data_phases(void **state)
{
    (void)state;
    const size_t expected[PP_SWD_BAD_PARITY + 1] = {
        [PP_SWD_OK] = 2065, [PP_SWD_WAIT] = 1, [PP_SWD_FAULT] = 51};
    struct tally tally = walk("nrf51-wait-fault");
    assert_memory_equal(tally.answers, expected, sizeof expected);
}

static void an_open_wire_is_silent(void **state)
{
    (void)state;
    struct tally tally = walk("no-target");
    assert_memory_equal(tally.answers, (size_t[PP_SWD_BAD_PARITY + 1]){[PP_SWD_SILENT] = 2},
                        sizeof tally.answers);
}

static void any_wrong_data_bit_is_noticed(void **state)
{
    (void)state;
    const uint64_t answer = (uint64_t)PP_SWD_OK << 8 | UINT64_C(0x12345678) << 11 | UINT64_C(1) << 43;
    uint8_t in[16] = {0};
    uint32_t value = 0;
    pp_bits_put(in, PP_SWD_TRANSFER_BITS, answer, PP_SWD_TRANSFER_BITS);
    assert_int_equal(pp_swd_batch_answer(in, 1, true, &value), PP_SWD_OK);
    assert_int_equal(value, 0x12345678);
    for (unsigned bit = 11; bit <= 43; bit++) {
        pp_bits_put(in, PP_SWD_TRANSFER_BITS, answer ^ UINT64_C(1) << bit, PP_SWD_TRANSFER_BITS);
        assert_int_equal(pp_swd_batch_answer(in, 1, true, &value), PP_SWD_BAD_PARITY);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_nrf51_is_attached),
        cmocka_unit_test(a_wait_is_followed_by_faults_with_their_data_phases),
        cmocka_unit_test(an_open_wire_is_silent),
        cmocka_unit_test(any_wrong_data_bit_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
