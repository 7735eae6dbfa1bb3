#include "base/os/console.h"

#include <poll.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"

/* A signal handler has no other place to leave word. */
static volatile sig_atomic_t interrupted_s;

bool pp_console_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool pp_console_is_ready(FILE *stream)
{
    struct pollfd watched = {.fd = fileno(stream), .events = POLLOUT};
    return poll(&watched, 1, 0) > 0 && watched.revents == POLLOUT;
}

void pp_console_survive_write_errors(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* A signal that comes long after the first finds the program stuck, as on a blocked disk, and so ends it. */
static void note_interrupt(int number)
{
    enum {
        PATIENCE_S = 3
    };
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    sig_atomic_t now_s = (sig_atomic_t)now.tv_sec + 1;
    if (!interrupted_s) {
        interrupted_s = now_s;
    } else if (now_s - interrupted_s >= PATIENCE_S) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void pp_console_catch_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    const struct sigaction action = {.sa_handler = note_interrupt};
    for (size_t i = 0; i < PP_COUNT(numbers); i++) {
        struct sigaction previous;
        sigaction(numbers[i], NULL, &previous);
        bool under_nohup = numbers[i] == SIGHUP && previous.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(numbers[i], &action, NULL);
    }
    signal(SIGTSTP, SIG_IGN);
}

bool pp_console_interrupted(void)
{
    return interrupted_s;
}
