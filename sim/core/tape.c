#include "sim/core/tape.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_tables(struct sim_tape *tape)
{
    const struct tape_header *header = tape->header;
    if (memcmp(header->magic, TAPE_MAGIC, sizeof header->magic) != 0 ||
        header->header_bytes != sizeof *header || header->cycles == 0 ||
        !memchr(header->chip, 0, sizeof header->chip) || !face_find(header->chip, &(struct sim_error){0}))
        return false;
    tape->checkpoints = (const uint32_t *)(header + 1);
    tape->index = (const struct tape_index *)(tape->checkpoints + tape_checkpoint_words(header));
    tape->strides = (const struct stride *)(tape->index + tape_index_count(header));
    tape->pcs = (const uint32_t *)(tape->strides + header->stride_count);
    tape->played = (const uint16_t *)(tape->pcs + header->pc_count);
    return (const char *)(tape->played + header->played_count) == (const char *)header + tape->file_bytes;
}

struct sim_tape *sim_tape_open(const char *path, struct sim_error *err)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        sim_fail(err, "cannot open %s: %s", path, strerror(errno));
        return NULL;
    }
    struct stat status;
    void *contents = MAP_FAILED;
    if (fstat(file, &status) == 0 && (size_t)status.st_size >= sizeof(struct tape_header))
        contents = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0);
    close(file);

    struct sim_tape *tape = NULL;
    if (contents != MAP_FAILED) {
        tape = sim_allocate(1, sizeof *tape);
        *tape = (struct sim_tape){.header = contents, .file_bytes = (size_t)status.st_size};
        if (find_tables(tape))
            return tape;
    }
    sim_tape_close(tape);
    sim_fail(err, "%s is not a whole tape from this build; make it again with probeprof-sim --write-tape",
             path);
    return NULL;
}

void sim_tape_close(struct sim_tape *tape)
{
    if (tape)
        munmap((void *)tape->header, tape->file_bytes);
    free(tape);
}
