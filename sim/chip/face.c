#include "sim/chip/face.h"

const struct face face_stm32f103 = {.name = "stm32f103",
                                    .core_count = 1,
                                    .mode_at_power_on = WIRE_JTAG,
                                    .tap_idcodes = {0x3BA00477, 0x16410041}};
