#include "targets/k3/notes.h"

#include <inttypes.h>
#include <string.h>

#include "protocols/tcl_rpc.h"
#include "targets/k3/ownership.h"
#include "targets/k3/registers.h"
#include "targets/state_file.h"

enum {
    FIELDS = 10,
    LARGEST_FILE = 32 * 1024,
};

/* After this line, one for each claim, in hexadecimal: the two words of the block's address, the counter, and
 * the members of pp_k3_claim. */
static const char file_header[] = "probeprof counters 1\n";
static const char suffix[] = "-k3.counters";

static uint64_t address_of(const struct pp_k3_block *block)
{
    return block->site->address ? block->site->address : block->site->apb_address;
}

bool pp_k3_notes_store(const struct pp_k3 *k3, pp_error *err)
{
    if (!k3->notes)
        return true;
    struct pp_buffer text = {0};
    pp_buffer_printf(&text, "%s", file_header);
    for (const struct pp_k3_block *block = k3->blocks; block < k3->blocks + k3->layout.site_count; block++) {
        PP_K3_FOR_EACH (counter, block->ours) {
            const struct pp_k3_claim *claim = &block->claims[counter];
            const uint32_t fields[FIELDS] = {(uint32_t)(address_of(block) >> 32),
                                             (uint32_t)address_of(block),
                                             counter,
                                             claim->owner,
                                             claim->old_control,
                                             claim->old_filter,
                                             claim->control,
                                             claim->filter,
                                             claim->last_control,
                                             claim->last_filter};
            for (size_t i = 0; i < FIELDS; i++)
                pp_buffer_printf(&text, "0x%" PRIx32 "%c", fields[i], i + 1 < FIELDS ? ' ' : '\n');
        }
    }
    pp_buffer_printf(&text, "end\n");
    bool ok =
        text.out_of_memory ? pp_fail_memory(err) : pp_file_rewrite(k3->notes, text.data, text.size, err);
    pp_buffer_free(&text);
    return ok;
}

/* Claims on a block that does not answer are dropped: without power it has forgotten them too. */
static bool load(struct pp_k3 *k3, struct pp_file *file, pp_error *err)
{
    char text[LARGEST_FILE];
    size_t size;
    if (!pp_file_read_at(file, 0, text, sizeof text - 1, &size, err))
        return false;
    text[size] = '\0';
    if (strncmp(text, file_header, strlen(file_header)) != 0)
        return true;
    const char *rest = text + strlen(file_header);
    for (uint32_t fields[FIELDS]; (rest = pp_tcl_numbers(rest, fields, FIELDS));) {
        for (struct pp_k3_block *block = k3->blocks; block < k3->blocks + k3->layout.site_count; block++) {
            if (address_of(block) != ((uint64_t)fields[0] << 32 | fields[1]) ||
                fields[2] >= block->counter_count)
                continue;
            block->ours |= 1U << fields[2];
            block->claims[fields[2]] = (struct pp_k3_claim){fields[3], fields[4], fields[5], fields[6],
                                                            fields[7], fields[8], fields[9]};
        }
    }
    return true;
}

/* Keeps in `ours` the counters that are still held as the notes say, with `exactly` their settings too. */
static bool compare(struct pp_k3_block *block, bool exactly, pp_error *err)
{
    struct pp_k3_census census;
    uint32_t controls[PP_MOST_COUNTERS];
    uint32_t filters[PP_MOST_COUNTERS];
    if (!pp_k3_take_census(block, &census, err))
        return false;
    block->ours = census.ours;
    if (!exactly)
        return true;
    if (!pp_k3_block_read_each(block, CTCR(0), block->ours, controls, err) ||
        !pp_k3_block_read_each(block, CTFILT(0), block->ours, filters, err))
        return false;
    PP_K3_FOR_EACH (counter, block->ours)
        if (block->claims[counter].owner ||
            !pp_k3_claim_matches(&block->claims[counter], controls[counter], filters[counter]))
            block->ours &= ~(1U << counter);
    return true;
}

static bool give_back(struct pp_k3 *k3, struct pp_file *file, bool *cleaned, pp_error *err)
{
    bool ok = load(k3, file, err);
    for (struct pp_k3_block *block = k3->blocks; block < k3->blocks + k3->layout.site_count; block++) {
        ok = ok && (!block->ours || compare(block, file != k3->notes, err));
        *cleaned |= ok && block->ours;
        ok = ok && pp_k3_release(block, block->ours, err);
        block->ours = 0;
    }
    return ok;
}

struct search {
    struct pp_k3 *k3;
    bool cleaned;
};

/* The killed run may have reached this board another way, and so have kept its notes under another name. */
static bool try_orphan(void *context, const char *path)
{
    struct search *search = context;
    if (pp_path_same(path, pp_file_path(search->k3->notes)))
        return true;
    struct pp_file *file = pp_file_claim(path, NULL);
    if (file && give_back(search->k3, file, &search->cleaned, NULL) && search->cleaned)
        pp_path_remove(path);
    pp_file_close(file);
    return !search->cleaned;
}

bool pp_k3_notes_take_over(struct pp_k3 *k3, pp_error *err)
{
    struct pp_attachment *attachment = &k3->attachment;
    char folder[PP_PATH_SIZE];
    struct search search = {k3, false};
    if (!pp_state_file_claim(attachment->probe, suffix, folder, &k3->notes, &attachment->events, err))
        return false;
    if (!k3->notes)
        return true;
    if (!give_back(k3, k3->notes, &search.cleaned, err)) {
        /* The notes must stay as they are, for another try. */
        pp_file_close(k3->notes);
        k3->notes = NULL;
        return false;
    }
    if (!search.cleaned)
        pp_path_list(folder, suffix, try_orphan, &search);
    if (search.cleaned)
        PP_ATTACHMENT_WARN(attachment, PP_WARN_CLEANED_UP,
                           "An earlier run ended without giving its counters back. That is done now.");
    return pp_k3_notes_store(k3, err);
}
