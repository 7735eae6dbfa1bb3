#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "base/os/file.h"
#include "base/text.h"

const struct fuzz_target *fuzz_target(size_t index)
{
    static const struct fuzz_target *const groups[] = {trace_targets, import_targets,   recording_targets,
                                                       elf_targets,   settings_targets, server_targets,
                                                       probe_targets};
    for (size_t group = 0; group < PP_COUNT(groups); group++)
        for (const struct fuzz_target *target = groups[group]; target->name; target++)
            if (index-- == 0)
                return target;
    return NULL;
}

void report_fault(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

void require_printable(const char *text)
{
    char *copy = pp_text_printable_copy(text);
    REQUIRE(copy && strcmp(copy, text) == 0);
    free(copy);
}

bool explained(bool ok, const pp_error *err)
{
    REQUIRE(ok || (err->code != PP_OK && err->message[0]));
    return ok;
}

struct bytes take_bytes(struct bytes *input, size_t size)
{
    struct bytes taken = {input->at, PP_MIN(size, input->size)};
    input->at += taken.size;
    input->size -= taken.size;
    return taken;
}

uint32_t take_number(struct bytes *input, size_t size)
{
    struct bytes taken = take_bytes(input, size);
    uint32_t number = 0;
    for (size_t i = 0; i < taken.size; i++)
        number |= (uint32_t)taken.at[i] << 8 * i;
    return number;
}

struct bytes take_until(struct bytes *input, const char *mark)
{
    const uint8_t *end = memmem(input->at, input->size, mark, strlen(mark));
    struct bytes taken = take_bytes(input, end ? (size_t)(end - input->at) : input->size);
    take_bytes(input, strlen(mark));
    return taken;
}

void add_seed(struct seeds seeds, struct pp_buffer *seed)
{
    seeds.take(seeds.context, bytes_of(seed));
    pp_buffer_free(seed);
}

void add_text_seed(struct seeds seeds, const char *text)
{
    seeds.take(seeds.context, (struct bytes){(const uint8_t *)text, strlen(text)});
}

void add_file_seeds(struct seeds seeds, const char *pattern)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct pp_buffer contents = {0};
        REQUIRE(pp_file_load(found.gl_pathv[i], SIZE_MAX, &contents, NULL));
        add_seed(seeds, &contents);
    }
    globfree(&found);
}

struct input_file open_input_file(struct bytes contents)
{
    struct input_file file = {.descriptor = memfd_create("input", 0)};
    REQUIRE(write(file.descriptor, contents.at, contents.size) == (ssize_t)contents.size);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

void close_input_file(struct input_file file)
{
    close(file.descriptor);
}
