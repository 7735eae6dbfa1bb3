/* debugger.h: an e200 board on its own clock, and a plain debugger on its JTAG pins. */
#pragma once
#include <jansson.h>

#include "sim/board.h"
#include "sim/e200/program.h"
#include "tests/test.h"

enum {
    WBBR,
    MSR = 2,
    PC,
    IR,
    CTL,
    CPUSCR_LENGTH
};

enum {
    PMC = 16,
    PMLCA = 144,
    PMLCB = 272,
    PMGC0 = 400
};

struct debugger {
    struct sim_board *board;
    uint32_t saved[CPUSCR_LENGTH], r31;
    json_t *truth;
};

int debugger_new(void **state);
int debugger_free(void **state);
#define debugger_test(name) cmocka_unit_test_setup_teardown(name, debugger_new, debugger_free)

/* A board that has run for 10 ms, with core 0's OnCE selected. It replaces the one before. */
struct debugger *start_cores(void **state, unsigned cores, const char *firmware);
void run_us(struct debugger *debugger, uint64_t us);
void set_fault(struct debugger *debugger, const char *fault);
uint32_t address_of(const struct debugger *debugger, const char *function);

/* From Run-Test/Idle and back. Each returns what came out. */
void send_tms(struct debugger *debugger, uint64_t bits, unsigned count);
uint32_t scan_ir(struct debugger *debugger, uint32_t value, unsigned bits);
uint32_t scan_dr(struct debugger *debugger, uint32_t value, unsigned bits);
void scan_cpuscr(struct debugger *debugger, unsigned command, uint32_t *words);
uint32_t once(struct debugger *debugger, unsigned command, uint32_t value);
uint32_t osr(struct debugger *debugger);
void release_port(struct debugger *debugger);
uint32_t nexus(struct debugger *debugger, unsigned index, bool writes, uint32_t value);

/* Halt, set EDM, and save CPUSCR and r31. */
void stop(struct debugger *debugger);
uint32_t inject(struct debugger *debugger, uint32_t opcode, const uint32_t *forwarded);
uint32_t read_pmr(struct debugger *debugger, unsigned number);
uint32_t read_spr(struct debugger *debugger, unsigned number);
void write_pmr(struct debugger *debugger, unsigned number, uint32_t value);
void resume(struct debugger *debugger);
uint32_t next_pc(const struct debugger *debugger);

/* `path` is such as "counted/cycles" or "cores/1/halts". Each call reads the truth afresh. */
const json_t *truth_at(struct debugger *debugger, const char *path);
uint64_t truth_count(struct debugger *debugger, const char *path);
/* NULL for none at all. */
void expect_hazard(struct debugger *debugger, const char *text);
