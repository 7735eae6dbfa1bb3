/* measure FILE COMMAND...: runs the command, and adds its CPU time and peak memory to FILE as a line of JSON.
 * time(1) counts only hundredths of a second. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: measure FILE COMMAND...\n", stderr);
        return 2;
    }
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        perror(argv[2]);
        _exit(1);
    }
    int status;
    struct rusage usage;
    FILE *file = child > 0 && wait4(child, &status, 0, &usage) == child ? fopen(argv[1], "a") : NULL;
    if (!file) {
        perror("measure");
        return 1;
    }
    fprintf(file, "{\"cpu_seconds\": %.6f, \"kernel_seconds\": %.6f, \"waits\": %ld, \"peak_mb\": %.2f}\n",
            seconds(usage.ru_utime) + seconds(usage.ru_stime), seconds(usage.ru_stime), usage.ru_nvcsw,
            (double)usage.ru_maxrss * 1024 / 1e6);
    return fclose(file) == 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
