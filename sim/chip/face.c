#include "sim/chip/face.h"

#include <strings.h>

const struct face *face_find(const char *name, struct sim_error *err)
{
    static const struct face *const faces[] = {&face_stm32f103, &face_stm32h743, &face_nrf52840,
                                               &face_rp2040,    &face_rp2350,    &face_cortex_m55,
                                               &face_samd21};
    for (size_t i = 0; i < COUNT_OF(faces); i++)
        if (!name || strcasecmp(name, faces[i]->name) == 0)
            return faces[i];
    sim_fail(err, "there is no chip called '%.60s'; --help lists them", name);
    return NULL;
}
