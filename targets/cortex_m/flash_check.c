#include "targets/cortex_m/flash_check.h"

#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/os/path.h"

enum {
    PIECE_WORDS = 64,
    PIECE_BYTES = 4 * PIECE_WORDS,
    READS_OF_A_DOUBTFUL_PIECE = 4,
    WORDS_OF_A_PATCH = 4,
    WORDS_THAT_SETTLE_IT = 512,
};

struct piece {
    const struct pp_segment *segment;
    uint32_t address; /* The load address of its first word. */
    const uint8_t *bytes;
    size_t words;
};

void pp_flash_check_restart(struct pp_flash_check *check)
{
    *check = (struct pp_flash_check){.warned = check->warned};
}

/* The whole words of a segment. None where a read could disturb a peripheral, as with another chip's ELF. */
static struct piece whole_segment(const struct pp_segment *segment)
{
    uint32_t skipped = -segment->load_address % 4;
    uint64_t end = (uint64_t)segment->load_address + segment->size;
    bool is_memory = end <= 0x40000000 || (segment->load_address >= 0x60000000 && end <= 0xA0000000);
    size_t words = is_memory && segment->size > skipped ? (segment->size - skipped) / 4 : 0;
    return (struct piece){segment, segment->load_address + skipped, segment->bytes + (words ? skipped : 0),
                          words};
}

static uint64_t count_pieces(struct piece whole)
{
    return (whole.words + PIECE_WORDS - 1) / PIECE_WORDS;
}

/* Pieces are visited in a scattered order, so that a short run still looks at every part of a large firmware.
 */
static struct piece next_piece(struct pp_flash_check *check, const struct pp_image *code)
{
    const uint64_t prime_above_any_count = 16777259;
    uint64_t index = check->pieces_visited++ * prime_above_any_count % check->piece_count;
    struct piece piece = whole_segment(&code->segments[0]);
    for (size_t next = 1; index >= count_pieces(piece); next++) {
        index -= count_pieces(piece);
        piece = whole_segment(&code->segments[next]);
    }
    piece.address += (uint32_t)index * PIECE_BYTES;
    piece.bytes += index * PIECE_BYTES;
    piece.words = PP_MIN(piece.words - (size_t)index * PIECE_WORDS, PIECE_WORDS);
    return piece;
}

/* A sleeping chip may answer with zeros or other wrong values. So a word differs only if it gives the same
 * wrong value twice and never the right one, and one that gives nothing else is unreadable. */
static bool compare_piece(struct pp_flash_check *check, struct pp_probe *probe, struct piece piece,
                          pp_error *err)
{
    enum {
        OPEN,
        SAME,
        DIFFERENT
    } state[PIECE_WORDS] = {OPEN};
    uint32_t earlier[PIECE_WORDS] = {0};
    size_t open_count = piece.words;
    for (int round = 0; round < READS_OF_A_DOUBTFUL_PIECE && open_count; round++) {
        uint32_t words[PIECE_WORDS];
        pp_error cause;
        if (!probe->ops->read(probe, piece.address, words, piece.words, &cause)) {
            if (cause.code != PP_E_TARGET)
                return pp_pass_on(err, &cause);
            break;
        }
        open_count = 0;
        for (size_t i = 0; i < piece.words; i++) {
            if (words[i] == pp_get_le32(piece.bytes + 4 * i))
                state[i] = SAME;
            else if (state[i] == OPEN && words[i] && words[i] == earlier[i])
                state[i] = DIFFERENT;
            earlier[i] = words[i] ? words[i] : earlier[i];
            open_count += state[i] == OPEN;
        }
    }
    for (size_t i = 0; i < piece.words; i++) {
        uint32_t address = piece.address + 4 * (uint32_t)i;
        check->words_unreadable += state[i] == OPEN;
        check->words_compared += state[i] != OPEN;
        if (state[i] == DIFFERENT && (!check->words_different++ || address < check->first_difference)) {
            check->first_difference = address;
            check->origin = piece.segment->origin;
        }
    }
    return true;
}

static void warn_of_difference(struct pp_flash_check *check, struct pp_run_context *run)
{
    check->verdict = PP_FLASH_DIFFERS;
    check->warned = true;
    PP_RUN_WARN(run, PP_WARN_ELF_MISMATCH,
                "%s is not the firmware on the target: %" PRIu64 " of %" PRIu64
                " words compared differ, from 0x%08" PRIx32 ". %s",
                pp_path_name(check->origin), check->words_different, check->words_compared,
                check->first_difference,
                check->words_different <= WORDS_OF_A_PATCH
                    ? "So few may be a checksum patched in after linking, or a changed constant."
                    : "Names and lines will be wrong: flash this ELF, or give the one that was flashed.");
}

static void conclude(struct pp_flash_check *check, struct pp_run_context *run)
{
    check->done = true;
    if (check->words_different) {
        warn_of_difference(check, run);
    } else if (check->words_unreadable > check->words_compared || !check->words_compared) {
        check->verdict = PP_FLASH_UNREADABLE;
        PP_RUN_WARN(run, PP_WARN_ELF_UNCHECKED,
                    "The ELF could not be compared with the target, whose memory refuses reads or gives only "
                    "zeros. The "
                    "chip may be read-protected or asleep, or the ELF may be for another chip.");
    } else {
        check->verdict = PP_FLASH_MATCHES;
        if (check->warned)
            PP_RUN_WARN(
                run, PP_WARN_ELF_MISMATCH,
                "The target ran other firmware than this ELF until about %.1f s, and names are wrong for the "
                "samples from before then.",
                (double)check->started_ns / 1e9);
    }
}

bool pp_flash_check_step(struct pp_flash_check *check, struct pp_run_context *run, size_t words,
                         pp_error *err)
{
    if (check->done || !run->code.count)
        return true;
    if (!check->pieces_visited) {
        check->started_ns = pp_run_time(run);
        for (size_t i = 0; i < run->code.count; i++)
            check->piece_count += count_pieces(whole_segment(&run->code.segments[i]));
    }
    for (size_t taken = 0; taken < words && check->pieces_visited < check->piece_count; taken += PIECE_WORDS)
        if (!compare_piece(check, run->probe, next_piece(check, &run->code), err))
            return false;

    bool settled = check->words_different > WORDS_OF_A_PATCH && check->words_compared >= WORDS_THAT_SETTLE_IT;
    if (settled || check->pieces_visited == check->piece_count)
        conclude(check, run);
    else if (check->words_different && check->verdict != PP_FLASH_DIFFERS)
        warn_of_difference(check, run);
    return true;
}
