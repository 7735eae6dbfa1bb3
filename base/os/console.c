#include "base/os/console.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/array.h"

/* A signal handler has no other place to leave word. */
static volatile sig_atomic_t interrupted;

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

static void note_interrupt(int number)
{
    (void)number;
    interrupted = 1;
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
    return interrupted;
}
