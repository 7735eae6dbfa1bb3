#include "base/os/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

#include "base/array.h"
#include "base/os/clock.h"

static void on_crash(int number, siginfo_t *info, void *context);
static void on_notice(int number, siginfo_t *info, void *context);

/* Curses installs its own handler for SIGWINCH and SIGTSTP unless they have one. */
static const struct {
    int number;
    void (*handle)(int number, siginfo_t *info, void *context);
} handlers[] = {
    {SIGSEGV, on_crash}, {SIGBUS, on_crash},    {SIGILL, on_crash},   {SIGFPE, on_crash},
    {SIGABRT, on_crash}, {SIGWINCH, on_notice}, {SIGTSTP, on_notice}, {SIGPIPE, on_notice},
};

struct pp_terminal {
    FILE *queue;
    off_t sent;
    bool gone;
    bool has_modes;
    struct termios modes; /* As they were found. */
    struct sigaction previous[PP_COUNT(handlers)];
    char farewell[256];
    size_t farewell_size;
};

/* A signal handler has no other way to find it. */
static struct pp_terminal *volatile taken;

/* The shell shares this open file, so it is non-blocking only for the moment of the write. */
static ssize_t write_at_once(const void *data, size_t size)
{
    int flags = fcntl(STDOUT_FILENO, F_GETFL);
    fcntl(STDOUT_FILENO, F_SETFL, flags | O_NONBLOCK);
    ssize_t written = write(STDOUT_FILENO, data, size);
    int reason = errno;
    fcntl(STDOUT_FILENO, F_SETFL, flags);
    errno = reason;
    return written;
}

static void set_modes(const struct pp_terminal *terminal, const struct termios *modes)
{
    if (terminal->has_modes)
        tcsetattr(STDIN_FILENO, TCSANOW, modes);
}

static struct termios view_modes(const struct pp_terminal *terminal)
{
    struct termios modes = terminal->modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ECHONL | IEXTEN);
    modes.c_lflag |= NOFLSH; /* Or Ctrl-C could cut an escape sequence in two. */
    modes.c_oflag &= ~(tcflag_t)ONLCR;
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    modes.c_cc[VSUSP] = _POSIX_VDISABLE;
    return modes;
}

static void set_view_modes(const struct pp_terminal *terminal)
{
    struct termios modes = view_modes(terminal);
    set_modes(terminal, &modes);
}

/* Turning flow control off lifts a stop by Ctrl-S. */
static void lift_stop(const struct pp_terminal *terminal)
{
    struct termios modes = view_modes(terminal);
    modes.c_iflag &= ~(tcflag_t)IXON;
    set_modes(terminal, &modes);
}

static void restore_handlers(const struct pp_terminal *terminal)
{
    for (size_t i = 0; i < PP_COUNT(handlers); i++)
        sigaction(handlers[i].number, &terminal->previous[i], NULL);
}

static void on_crash(int number, siginfo_t *info, void *context)
{
    (void)context;
    const struct pp_terminal *terminal = taken;
    lift_stop(terminal);
    write_at_once(terminal->farewell, terminal->farewell_size);
    set_modes(terminal, &terminal->modes);
    restore_handlers(terminal);
    /* A real fault happens again on return, with its address intact for a debugger or sanitizer. */
    if (info->si_code <= 0)
        raise(number);
}

/* Ending the wait is all that is needed. */
static void on_notice(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    (void)context;
}

static FILE *open_queue(void)
{
    int descriptor = memfd_create("screen", MFD_CLOEXEC);
    FILE *queue = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!queue && descriptor >= 0)
        close(descriptor);
    return queue;
}

struct pp_terminal *pp_terminal_take(pp_error *err)
{
    /* The system would stop a background job, with its capture, at the first change of modes. */
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    if (foreground > 0 && foreground != getpgrp()) {
        pp_fail(err, PP_E_UNSUPPORTED, "the live view cannot run in the background");
        pp_hint(err, "run it in the foreground, or use 'probeprof record'");
        return NULL;
    }
    struct pp_terminal *terminal = calloc(1, sizeof *terminal);
    if (!terminal) {
        pp_fail_memory(err);
        return NULL;
    }
    terminal->queue = open_queue();
    if (!terminal->queue) {
        pp_fail(err, PP_E_IO, "cannot make a buffer for the screen: %s", strerror(errno));
        free(terminal);
        return NULL;
    }
    terminal->has_modes = tcgetattr(STDIN_FILENO, &terminal->modes) == 0;
    taken = terminal;
    for (size_t i = 0; i < PP_COUNT(handlers); i++) {
        struct sigaction action = {.sa_sigaction = handlers[i].handle,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
        sigaction(handlers[i].number, &action, &terminal->previous[i]);
    }
    set_view_modes(terminal);
    return terminal;
}

static void release(struct pp_terminal *terminal)
{
    lift_stop(terminal);
    uint64_t deadline_ns = pp_now_ns() + PP_SECOND;
    while (!pp_terminal_send(terminal) && !terminal->gone && pp_now_ns() < deadline_ns)
        pp_sleep_ns(10 * PP_MS);
    set_modes(terminal, &terminal->modes);
}

void pp_terminal_give_back(struct pp_terminal *terminal)
{
    if (!terminal)
        return;
    release(terminal);
    restore_handlers(terminal);
    taken = NULL;
    fclose(terminal->queue);
    free(terminal);
}

FILE *pp_terminal_queue(struct pp_terminal *terminal)
{
    return terminal->queue;
}

void pp_terminal_discard(struct pp_terminal *terminal)
{
    rewind(terminal->queue);
    terminal->sent = 0;
    if (lseek(fileno(terminal->queue), 0, SEEK_SET) != 0 || ftruncate(fileno(terminal->queue), 0) != 0)
        terminal->gone = true;
}

static size_t peek(struct pp_terminal *terminal, char *data, size_t size)
{
    fflush(terminal->queue);
    ssize_t got = pread(fileno(terminal->queue), data, size, terminal->sent);
    return got > 0 ? (size_t)got : 0;
}

void pp_terminal_keep_for_crash(struct pp_terminal *terminal)
{
    terminal->farewell_size = peek(terminal, terminal->farewell, sizeof terminal->farewell);
    pp_terminal_discard(terminal);
}

bool pp_terminal_send(struct pp_terminal *terminal)
{
    char data[8192];
    for (size_t size; (size = peek(terminal, data, sizeof data)) > 0;) {
        ssize_t written = write_at_once(data, size);
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            terminal->gone = true;
        if (written <= 0)
            return false;
        terminal->sent += written;
    }
    if (terminal->sent)
        pp_terminal_discard(terminal);
    return true;
}

bool pp_terminal_wait(struct pp_terminal *terminal, uint64_t timeout_ns)
{
    struct pollfd watched[] = {
        {.fd = STDIN_FILENO, .events = POLLIN},
        {.fd = STDOUT_FILENO, .events = pp_terminal_send(terminal) ? 0 : POLLOUT},
    };
    if (poll(watched, PP_COUNT(watched), (int)((timeout_ns + PP_MS - 1) / PP_MS)) > 0) {
        int waiting = 0;
        bool input_ended = watched[0].revents && (ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0 || !waiting);
        if (input_ended || (watched[1].revents & ~POLLOUT))
            terminal->gone = true;
    }
    return !terminal->gone;
}

bool pp_terminal_size(int *height, int *width)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_row || !size.ws_col)
        return false;
    *height = size.ws_row;
    *width = size.ws_col;
    return true;
}

void pp_terminal_suspend(struct pp_terminal *terminal)
{
    const struct sigaction stop = {.sa_handler = SIG_DFL};
    struct sigaction previous;
    release(terminal);
    sigaction(SIGTSTP, &stop, &previous);
    kill(0, SIGTSTP);
    sigaction(SIGTSTP, &previous, NULL);
    set_view_modes(terminal);
}
