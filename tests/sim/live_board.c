#include "tests/sim/live_board.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct child spawn(const char *const *arguments)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        execvp(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    close(ends[1]);
    return (struct child){pid, fdopen(ends[0], "r")};
}

/* Signal 0 only waits. */
static int reap(struct child *child, int signal)
{
    int status = 0;
    if (child->pid <= 0)
        return -1;
    kill(child->pid, signal);
    waitpid(child->pid, &status, 0);
    fclose(child->output);
    child->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static int read_to_end(struct live_board *board, struct child *child)
{
    size_t size = fread(board->text, 1, sizeof board->text - 1, child->output);
    board->text[size] = '\0';
    return reap(child, feof(child->output) ? 0 : SIGKILL);
}

int live_board_new(void **state)
{
    struct live_board *board = *state = calloc(1, sizeof *board);
    if (!board)
        return -1;
    snprintf(board->folder, sizeof board->folder, "%s/sim-test-XXXXXX", P_tmpdir);
    if (!mkdtemp(board->folder))
        return -1;
    snprintf(board->truth_path, sizeof board->truth_path, "%s/truth.json", board->folder);
    snprintf(board->swo_path, sizeof board->swo_path, "%s/trace.swo", board->folder);
    return 0;
}

int live_board_free(void **state)
{
    struct live_board *board = *state;
    reap(&board->openocd, SIGKILL);
    reap(&board->sim, SIGKILL);
    json_decref(board->truth);
    unlink(board->truth_path);
    unlink(board->swo_path);
    int status = rmdir(board->folder);
    free(board);
    return status;
}

int live_run(struct live_board *board, const char *const *arguments)
{
    struct child child = spawn(arguments);
    return read_to_end(board, &child);
}

struct live_board *live_start(void **state, const char *firmware, const char *option)
{
    struct live_board *board = *state;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.elf", PP_FIRMWARE_DIR, firmware);
    reap(&board->sim, SIGKILL);
    unlink(board->swo_path);
    board->sim = spawn((const char *[]){SIM_PROGRAM, "--truth", board->truth_path, path, option, NULL});
    assert_non_null(fgets(board->text, sizeof board->text, board->sim.output));
    assert_int_equal(
        sscanf(board->text, "ready stlink=%u control=%u", &board->stlink_port, &board->control_port), 2);
    return board;
}

int live_stop(struct live_board *board, int signal)
{
    return reap(&board->sim, signal);
}

const char *live_control(struct live_board *board, const char *line)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)board->control_port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    dprintf(connection, "%s\n", line);
    FILE *replies = fdopen(connection, "r");
    assert_non_null(fgets(board->text, sizeof board->text, replies));
    fclose(replies);
    board->text[strcspn(board->text, "\n")] = '\0';
    return board->text;
}

const json_t *live_read_truth(struct live_board *board)
{
    json_decref(board->truth);
    board->truth = json_load_file(board->truth_path, 0, NULL);
    assert_non_null(board->truth);
    return board->truth;
}

const json_t *live_fresh_truth(struct live_board *board)
{
    assert_string_equal(live_control(board, "truth"), "ok");
    return live_read_truth(board);
}

static void start_openocd(struct live_board *board, enum driver driver, const char *script)
{
    char backend[256];
    snprintf(backend, sizeof backend, "%s tcp %u; set swo_file %s",
             driver == DRIVER_DAP ? "st-link backend" : "hla_stlink_backend", board->stlink_port,
             board->swo_path);
    board->openocd = spawn((const char *[]){
        "openocd", "-f", driver == DRIVER_DAP ? "interface/stlink-dap.cfg" : "interface/stlink.cfg", "-c",
        backend, "-f", "target/stm32f1x.cfg", "-c",
        "gdb_port disabled; telnet_port disabled; tcl_port disabled; init", "-c", script, NULL});
}

int live_openocd(struct live_board *board, enum driver driver, const char *script)
{
    start_openocd(board, driver, script);
    return read_to_end(board, &board->openocd);
}

void live_attach_openocd(struct live_board *board, enum driver driver, const char *script)
{
    start_openocd(board, driver, script);
    do
        assert_non_null(fgets(board->text, sizeof board->text, board->openocd.output));
    while (strcmp(board->text, "attached\n") != 0);
}

int live_await_openocd(struct live_board *board)
{
    return read_to_end(board, &board->openocd);
}

void live_kill_openocd(struct live_board *board)
{
    reap(&board->openocd, SIGKILL);
}
