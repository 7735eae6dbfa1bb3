#include "formats/export/text_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct pp_figure pp_grouped(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct pp_figure figure = {0};
    for (int i = 0, used = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            figure.text[used++] = ',';
        figure.text[used++] = digits[i];
    }
    return figure;
}

struct pp_share pp_in_percent(struct pp_share share)
{
    return (struct pp_share){100 * share.value, floor(1e4 * share.low) / 100, ceil(1e4 * share.high) / 100};
}

size_t pp_columns_of(const char *text, size_t size)
{
    size_t columns = 0;
    for (size_t i = 0; i < size; i++)
        columns += ((unsigned char)text[i] & 0xC0) != 0x80;
    return columns;
}
