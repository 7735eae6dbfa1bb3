/* swo_pin.h: finding the channel of a waveform that carries SWO, and decoding it. */
#pragma once
#include "formats/input_reader.h"

bool pp_swo_pin_import(struct pp_input *input, const struct pp_input_reader *reader, pp_error *err);
