#include "base/os/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct pp_guardian {
    pid_t id;
    int lifeline; /* Nothing is written to it; the system closes it however this process dies. */
};

static _Noreturn void keep_watch(int lifeline, void (*act)(const void *context), const void *context)
{
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN);
    /* So that killing every process called probeprof spares it. */
    prctl(PR_SET_NAME, "pp-guardian");
    char byte;
    while (read(lifeline, &byte, 1) < 0 && errno == EINTR)
        continue;
    act(context);
    _exit(0);
}

struct pp_guardian *pp_guardian_start(void (*act)(const void *context), const void *context)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    struct pp_guardian *guardian = malloc(sizeof *guardian);
    pid_t id = guardian ? fork() : -1;
    if (id == 0) {
        close(ends[1]);
        keep_watch(ends[0], act, context);
    }
    close(ends[0]);
    if (id > 0) {
        *guardian = (struct pp_guardian){id, ends[1]};
        return guardian;
    }
    close(ends[1]);
    free(guardian);
    return NULL;
}

void pp_guardian_dismiss(struct pp_guardian *guardian)
{
    if (!guardian)
        return;
    kill(guardian->id, SIGKILL);
    while (waitpid(guardian->id, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(guardian->lifeline);
    free(guardian);
}
