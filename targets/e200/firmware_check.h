/* firmware_check.h: comparing the ELF with the flash, through Nexus, while the core runs. */
#pragma once
#include "targets/e200/e200.h"

struct pp_e200_firmware_check;

struct pp_e200_firmware_check *pp_e200_firmware_check_new(struct pp_e200_attachment *chip, pp_error *err);

/* Compares a little more. It rests while an interrupt is armed, since the core could halt unseen. */
bool pp_e200_firmware_check_step(struct pp_e200_firmware_check *check, pp_error *err);

/* NULL is harmless. */
void pp_e200_firmware_check_free(struct pp_e200_firmware_check *check);
