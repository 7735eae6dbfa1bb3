/* libFuzzer's way into the targets.
 *   fuzzer                                           lists them
 *   PP_FUZZ_TARGET=NAME PP_FUZZ_SEEDS=FOLDER fuzzer  writes the target's seeds there
 *   PP_FUZZ_TARGET=NAME fuzzer OPTION... FOLDER...   runs it */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"
#include "base/os/path.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

static const struct fuzz_target *target;

static void save_seed(void *count, struct bytes seed)
{
    char path[PP_PATH_SIZE];
    snprintf(path, sizeof path, "%s/seed-%u", getenv("PP_FUZZ_SEEDS"), ++*(unsigned *)count);
    REQUIRE(pp_file_save(path, seed.at, seed.size, NULL));
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count;
    (void)words;
    const char *name = getenv("PP_FUZZ_TARGET");
    for (size_t i = 0; (target = fuzz_target(i)) && !(name && strcmp(target->name, name) == 0); i++)
        if (!name)
            puts(target->name);
    if (!target && name)
        fprintf(stderr, "There is no fuzz target named '%s'.\n", name);
    if (!target)
        exit(name != NULL);
    if (!getenv("PP_FUZZ_SEEDS"))
        return 0;
    target->make_seeds(target, (struct seeds){save_seed, &(unsigned){0}});
    exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target->run(target, (struct bytes){data, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    struct bytes part =
        target->pick_part ? target->pick_part((struct bytes){data, size}, seed) : (struct bytes){0};
    if (part.size == 0 || size > most)
        return LLVMFuzzerMutate(data, size, most);
    LLVMFuzzerMutate(data + (part.at - data), part.size, part.size);
    return size;
}
