/* catalog.h: the chip files that are built in. */
#pragma once
#include "targets/chip.h"

size_t pp_catalog_count(void);
bool pp_catalog_chip(size_t index, struct pp_chip *chip, pp_error *err);

/* Finds the family of a name or part number, in any letter case, and gives the catalog's own name for it:
 * "STM32F103C8T6" is "stm32f103". A name with a slash, or that ends in ".ini", is a file to read. An unknown
 * name is PP_E_ARGUMENT, with the nearest as the hint. */
bool pp_catalog_find(const char *wanted, struct pp_chip *chip, char name[PP_CHIP_NAME_SIZE], pp_error *err);

/* The first core's TARGETSEL value of `named`, or if that is NULL of every multidrop chip; ended by 0. */
bool pp_catalog_target_selects(const char *named, uint32_t *values, size_t size, pp_error *err);
