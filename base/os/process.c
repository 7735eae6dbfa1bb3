#include "base/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/os/file.h"

struct pp_process {
    pid_t id; /* 0 once it has ended. */
    struct pp_file *output;
};

/* Runs between fork and exec, so it keeps to async-signal-safe calls. */
static _Noreturn void become(const char *const *arguments, pid_t parent, int output, int report)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (getppid() == parent)
        execvp(arguments[0], (char *const *)arguments);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? 126 : 127);
}

/* Returns 0, or the reason why the program could not be run. */
static int launch(struct pp_process *process, const char *const *arguments)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0)
        become(arguments, parent, pp_file_descriptor(process->output), report[1]);
    int cause = child < 0 ? errno : 0;
    close(report[1]);
    if (child > 0) {
        process->id = child;
        while (read(report[0], &cause, sizeof cause) < 0 && errno == EINTR)
            continue;
    }
    close(report[0]);
    return cause;
}

struct pp_process *pp_process_start(const char *const *arguments, pp_error *err)
{
    struct pp_process *process = calloc(1, sizeof *process);
    if (!process) {
        pp_fail_memory(err);
        return NULL;
    }
    process->output = pp_file_scratch(err);
    int cause = process->output ? launch(process, arguments) : 0;
    if (process->output && !cause)
        return process;
    if (cause)
        pp_fail(err, cause == ENOENT ? PP_E_UNSUPPORTED : PP_E_IO, "cannot run %s: %s", arguments[0],
                strerror(cause));
    pp_process_end(process);
    return NULL;
}

bool pp_process_running(struct pp_process *process)
{
    if (process->id && waitpid(process->id, NULL, WNOHANG) != 0)
        process->id = 0;
    return process->id != 0;
}

void pp_process_output(struct pp_process *process, struct pp_buffer *output)
{
    char tail[16384];
    uint64_t size = pp_file_size(process->output);
    size_t got = 0;
    pp_file_read_at(process->output, size > sizeof tail ? size - sizeof tail : 0, tail, sizeof tail, &got,
                    NULL);
    pp_buffer_clear(output);
    pp_buffer_append(output, tail, got);
}

void pp_process_kill(struct pp_process *process)
{
    if (process && pp_process_running(process))
        kill(process->id, SIGKILL);
}

void pp_process_end(struct pp_process *process)
{
    if (!process)
        return;
    if (pp_process_running(process))
        kill(process->id, SIGTERM);
    for (uint64_t end_ns = pp_now_ns() + PP_SECOND; pp_process_running(process) && pp_now_ns() < end_ns;)
        pp_sleep_ns(2 * PP_MS);
    if (process->id) {
        kill(process->id, SIGKILL);
        while (waitpid(process->id, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    pp_file_close(process->output);
    free(process);
}
