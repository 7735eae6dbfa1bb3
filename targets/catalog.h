/* catalog.h: the chip files that are built in. */
#pragma once
#include "targets/chip.h"

size_t pp_catalog_count(void);
bool pp_catalog_chip(size_t index, struct pp_chip *chip, pp_error *err);

/* Finds the family of a name or part number, in any letter case, and gives the catalog's own name for it:
 * "STM32F103C8T6" is "stm32f103". An unknown name is PP_E_ARGUMENT, with the nearest as the hint. */
bool pp_catalog_find(const char *wanted, struct pp_chip *chip, char name[PP_CHIP_NAME_SIZE], pp_error *err);
