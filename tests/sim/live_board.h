/* live_board.h: the probeprof-sim program and real OpenOCD, as child processes. */
#pragma once
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "tests/test.h"

enum driver {
    DRIVER_DAP,
    DRIVER_HLA,
    DRIVER_COUNT
};

struct child {
    pid_t pid;
    FILE *output; /* standard output and error */
};

struct live_board {
    struct child sim, openocd;
    unsigned stlink_port, control_port;
    char folder[64], truth_path[96], swo_path[96];
    char text[16384]; /* the last output or reply */
    json_t *truth;
};

/* cmocka fixtures */
int live_board_new(void **state);
int live_board_free(void **state);
#define live_test(name) cmocka_unit_test_setup_teardown(name, live_board_new, live_board_free)

/* Run a program to its end, and return its exit status. */
int live_run(struct live_board *board, const char *const *arguments);
/* `option` may be NULL. */
struct live_board *live_start(void **state, const char *firmware, const char *option);
int live_stop(struct live_board *board, int signal);
/* Send one line, and return the reply. */
const char *live_control(struct live_board *board, const char *line);
const json_t *live_read_truth(struct live_board *board);
const json_t *live_fresh_truth(struct live_board *board);

/* Attach with the stock scripts, and run `script`, which must end with shutdown. Returns the exit status. */
int live_openocd(struct live_board *board, enum driver driver, const char *script);
/* The same, but return as soon as the script echoes "attached". */
void live_attach_openocd(struct live_board *board, enum driver driver, const char *script);
int live_await_openocd(struct live_board *board);
void live_kill_openocd(struct live_board *board);
