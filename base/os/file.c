#include "base/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/os/path.h"

struct pp_file {
    int descriptor;
    char path[PP_PATH_SIZE];
    char draft_path[PP_PATH_SIZE + 32]; /* Empty once the file has its name. */
};

static bool fail_with_errno(pp_error *err, const char *verb, const char *path)
{
    int cause = errno;
    pp_fail(err, PP_E_IO, "cannot %s %s: %s", verb, path, strerror(cause));
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        return pp_hint(err, "free some space, or write to another disk");
    if (strcmp(verb, "write") == 0)
        return pp_hint(err, "choose a path in a folder that exists and that you may write to");
    return pp_hint(err, "check the path and its permissions");
}

static struct pp_file *wrap(int descriptor, const char *verb, const char *path, pp_error *err)
{
    if (descriptor < 0) {
        fail_with_errno(err, verb, path);
        return NULL;
    }
    struct pp_file *file = calloc(1, sizeof *file);
    if (!file) {
        close(descriptor);
        pp_fail_memory(err);
        return NULL;
    }
    file->descriptor = descriptor;
    snprintf(file->path, sizeof file->path, "%s", path);
    return file;
}

struct pp_file *pp_file_open(const char *path, pp_error *err)
{
    if (pp_path_is_folder(path)) {
        errno = EISDIR;
        return wrap(-1, "read", path, err);
    }
    return wrap(open(path, O_RDONLY | O_CLOEXEC), "read", path, err);
}

struct pp_file *pp_file_standard_input(pp_error *err)
{
    return wrap(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "read", "standard input", err);
}

struct pp_file *pp_file_again(const struct pp_file *file, pp_error *err)
{
    bool rewound = lseek(file->descriptor, 0, SEEK_SET) == 0;
    return wrap(rewound ? fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0) : -1, "read", file->path, err);
}

struct pp_file *pp_file_create(const char *path, pp_error *err)
{
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode))
        return wrap(open(path, O_WRONLY | O_CLOEXEC), "write", path, err);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT || !*path)
        return wrap(-1, "write", path, err);

    /* Through a symbolic link it is the linked file that is replaced. */
    char real_path[PP_PATH_SIZE];
    const char *final_path = exists && realpath(path, real_path) ? real_path : path;
    char draft_path[sizeof((struct pp_file *)NULL)->draft_path];
    snprintf(draft_path, sizeof draft_path, "%s.%x%04x.part", final_path, (unsigned)getpid(),
             (unsigned)(pp_now_ns() & 0xFFFF));
    mode_t mode = exists ? existing.st_mode & 0777 : 0666;
    struct pp_file *file =
        wrap(open(draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), "write", path, err);
    if (file) {
        snprintf(file->path, sizeof file->path, "%s", final_path);
        memcpy(file->draft_path, draft_path, sizeof draft_path);
    }
    return file;
}

bool pp_file_commit(struct pp_file *file, pp_error *err)
{
    if (file->draft_path[0] && rename(file->draft_path, file->path) != 0)
        return fail_with_errno(err, "write", file->path);
    file->draft_path[0] = '\0';
    return true;
}

struct pp_file *pp_file_scratch(pp_error *err)
{
    char path[PP_PATH_SIZE];
    snprintf(path, sizeof path, "%s/probeprof-XXXXXX", pp_path_temporary());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return wrap(descriptor, "write", path, err);
}

struct pp_file *pp_file_claim(const char *path, pp_error *err)
{
    struct pp_file *file = wrap(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600), "write", path, err);
    if (!file || flock(file->descriptor, LOCK_EX | LOCK_NB) == 0)
        return file;
    if (errno == EWOULDBLOCK)
        pp_fail(err, PP_E_BUSY, "another process holds %s", path);
    else
        fail_with_errno(err, "lock", path);
    pp_file_close(file);
    return NULL;
}

/* A negative `offset` reads from the file's position. */
static bool read_fully(struct pp_file *file, off_t offset, char *data, size_t size, size_t *got,
                       pp_error *err)
{
    for (*got = 0; *got < size;) {
        ssize_t count = offset < 0 ? read(file->descriptor, data + *got, size - *got)
                                   : pread(file->descriptor, data + *got, size - *got, offset + (off_t)*got);
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return fail_with_errno(err, "read", file->path);
    }
    return true;
}

bool pp_file_read(struct pp_file *file, void *data, size_t size, size_t *got, pp_error *err)
{
    return read_fully(file, -1, data, size, got, err);
}

bool pp_file_read_at(struct pp_file *file, uint64_t offset, void *data, size_t size, size_t *got,
                     pp_error *err)
{
    return read_fully(file, (off_t)offset, data, size, got, err);
}

bool pp_file_write(struct pp_file *file, const void *data, size_t size, pp_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file->descriptor, (const char *)data + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return fail_with_errno(err, "write", file->path);
    }
    return true;
}

/* Written first and cut afterwards, so that a kill in between loses nothing. */
bool pp_file_rewrite(struct pp_file *file, const void *data, size_t size, pp_error *err)
{
    if (lseek(file->descriptor, 0, SEEK_SET) != 0)
        return fail_with_errno(err, "write", file->path);
    if (!pp_file_write(file, data, size, err))
        return false;
    return ftruncate(file->descriptor, (off_t)size) == 0 || fail_with_errno(err, "write", file->path);
}

uint64_t pp_file_size(const struct pp_file *file)
{
    struct stat status;
    return fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

const char *pp_file_path(const struct pp_file *file)
{
    return file->path;
}

int pp_file_descriptor(const struct pp_file *file)
{
    return file->descriptor;
}

FILE *pp_file_as_stdio(const struct pp_file *file, pp_error *err)
{
    int copy = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy >= 0 && lseek(copy, 0, SEEK_SET) == 0 ? fdopen(copy, "rb") : NULL;
    if (!stream)
        fail_with_errno(err, "read", file->path);
    if (!stream && copy >= 0)
        close(copy);
    return stream;
}

void pp_file_close(struct pp_file *file)
{
    if (!file)
        return;
    close(file->descriptor);
    if (file->draft_path[0])
        unlink(file->draft_path);
    free(file);
}

bool pp_file_load(const char *path, size_t limit, struct pp_buffer *contents, pp_error *err)
{
    struct pp_file *file = pp_file_open(path, err);
    if (!file)
        return false;
    char piece[16384];
    size_t got = sizeof piece;
    bool ok = true;
    for (size_t total = 0; ok && got == sizeof piece; total += got) {
        ok = pp_file_read(file, piece, sizeof piece, &got, err);
        if (ok && (total + got > limit || pp_file_size(file) > limit))
            ok = pp_fail(err, PP_E_FORMAT, "%s is larger than the limit of %zu bytes", path, limit);
        if (ok)
            pp_buffer_append(contents, piece, got);
    }
    pp_file_close(file);
    return ok && (!contents->out_of_memory || pp_fail_memory(err));
}

bool pp_file_save(const char *path, const void *data, size_t size, pp_error *err)
{
    struct pp_file *file = pp_file_create(path, err);
    bool ok = file && pp_file_write(file, data, size, err) && pp_file_commit(file, err);
    pp_file_close(file);
    return ok;
}
