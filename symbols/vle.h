/* vle.h: PowerPC VLE instructions, which capstone lacks, through libopcodes. For one thread at a time. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pp_vle;

struct pp_vle_instruction {
    uint32_t size;
    char text[96]; /* Without the target, which is always the last operand. */
    bool has_target;
    uint32_t target;
};

#ifdef PP_OPCODES_FILE

/* NULL if the library is gone, or knows no PowerPC. */
struct pp_vle *pp_vle_open(void);

/* NULL is harmless. */
void pp_vle_close(struct pp_vle *vle);

/* False if the bytes begin with no whole instruction. */
bool pp_vle_decode(struct pp_vle *vle, const uint8_t *bytes, size_t size, uint32_t address,
                   struct pp_vle_instruction *out);

#else

#define pp_vle_open() NULL
#define pp_vle_close(vle) (void)(vle)
#define pp_vle_decode(...) false

#endif
