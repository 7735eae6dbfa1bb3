#include "base/os/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os/clock.h"

#define TIME_TO_END (2 * PP_SECOND)

struct pp_job {
    const char *name;
    pid_t id;
    siginfo_t end; /* Its si_pid is 0 until then. */
};

static size_t count_entries(const char *const *list)
{
    size_t count = 0;
    while (list[count])
        count++;
    return count;
}

static bool has_variable(const char *const *list, const char *entry)
{
    for (; *list; list++)
        if (strncmp(*list, entry, strcspn(*list, "=") + 1) == 0)
            return true;
    return false;
}

static const char **merge_environment(const char *const *added)
{
    const char *const *ours = (const char *const *)environ;
    size_t count = count_entries(added);
    const char **merged = (const char **)calloc(count + count_entries(ours) + 1, sizeof *merged);
    for (size_t i = 0; merged && i < count; i++)
        merged[i] = added[i];
    for (; merged && *ours; ours++)
        if (!has_variable(added, *ours))
            merged[count++] = *ours;
    return merged;
}

/* Returns 0, or the reason why it could not be run. */
static int spawn(pid_t *id, char *const *arguments, const char **environment)
{
    sigset_t none, ignored_here;
    sigemptyset(&none);
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    sigaddset(&ignored_here, SIGTSTP);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!cause)
        cause = posix_spawnp(id, arguments[0], &actions, &attributes, arguments, (char *const *)environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

struct pp_job *pp_job_start(char *const *arguments, const char *const *environment, pp_error *err)
{
    struct pp_job *job = calloc(1, sizeof *job);
    const char **merged = merge_environment(environment);
    int cause = ENOMEM;
    if (job && merged) {
        job->name = arguments[0];
        cause = spawn(&job->id, arguments, merged);
    }
    free((void *)merged);
    if (!cause)
        return job;
    free(job);
    pp_fail(err, PP_E_IO, "cannot run %s: %s", arguments[0], strerror(cause));
    if (strchr(arguments[0], ' '))
        pp_hint(err, "no shell reads the command; for one, write -- sh -c 'COMMAND'");
    return NULL;
}

/* It is left unreaped, so that its number stays its own until pp_job_end. */
bool pp_job_running(struct pp_job *job)
{
    return !job->end.si_pid && waitid(P_PID, (id_t)job->id, &job->end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !job->end.si_pid;
}

bool pp_job_succeeded(const struct pp_job *job, pp_error *err)
{
    if (!job->end.si_pid)
        return pp_fail(err, PP_E_IO, "the exit status of %s is unknown", job->name);
    if (job->end.si_code != CLD_EXITED)
        return pp_fail(err, PP_E_IO, "%s was ended by signal %d", job->name, job->end.si_status);
    return !job->end.si_status ||
           pp_fail(err, PP_E_IO, "%s failed with status %d", job->name, job->end.si_status);
}

void pp_job_end(struct pp_job *job)
{
    if (!job)
        return;
    if (pp_job_running(job)) {
        kill(-job->id, SIGTERM);
        for (uint64_t end_ns = pp_now_ns() + TIME_TO_END; pp_job_running(job) && pp_now_ns() < end_ns;)
            pp_sleep_ns(5 * PP_MS);
        kill(-job->id, SIGKILL);
    }
    while (waitpid(job->id, NULL, 0) < 0 && errno == EINTR)
        continue;
    free(job);
}
