#include "formats/import/archive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "base/array.h"
#include "base/bytes.h"
#include "formats/import/inflater.h"

enum {
    LONGEST_INI = 1024 * 1024,
    MOST_GIBIBYTES = 256,
    LOCAL_NAME_SIZE_AT = 26,
    LOCAL_HEADER_BYTES = 30,
};

static const char local_header[] = "PK\003\004";

struct pp_archive {
    const char *path;
    struct pp_progress progress;
    struct pp_file *scratch;
    zip_t *zip;
    zip_file_t *member;
    bool is_deflated;
    struct pp_inflater inflater;
    const char *member_name;
    uint64_t member_rest;
    uint64_t done, total;
};

bool pp_archive_shows(const uint8_t *head, size_t size, const char *name)
{
    size_t length = strlen(name);
    for (size_t at = 0; at + LOCAL_HEADER_BYTES + length <= size; at++) {
        bool is_header = memcmp(head + at, local_header, strlen(local_header)) == 0;
        if (!is_header && at == 0)
            return false;
        if (is_header && pp_get_le16(head + at + LOCAL_NAME_SIZE_AT) >= length &&
            memcmp(head + at + LOCAL_HEADER_BYTES, name, length) == 0)
            return true;
    }
    return false;
}

static bool fail_damaged(const struct pp_archive *archive, const char *member, const char *reason,
                         pp_error *err)
{
    pp_fail(err, PP_E_FORMAT, "%s is a damaged archive: %s%s%s", archive->path, member, *member ? ": " : "",
            reason);
    return pp_hint(err, "copy or save the capture again");
}

static bool copy_to_scratch(struct pp_archive *archive, struct pp_input_stream *stream, pp_error *err)
{
    archive->scratch = pp_file_scratch(err);
    while (archive->scratch && pp_file_write(archive->scratch, stream->bytes, stream->size, err)) {
        pp_input_stream_skip(stream, stream->size);
        if (!pp_input_stream_fill(stream, 1, err))
            return false;
        if (stream->size == 0)
            return true;
    }
    return false;
}

static bool open_zip(struct pp_archive *archive, struct pp_file *file, pp_error *err)
{
    FILE *handle = pp_file_as_stdio(file, err);
    if (!handle)
        return false;
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source = zip_source_filep_create(handle, 0, -1, &error);
    archive->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    if (!archive->zip) {
        bool is_cut = zip_error_code_zip(&error) == ZIP_ER_NOZIP;
        fail_damaged(archive, "",
                     is_cut ? "its list of members is missing, as when a file is cut short"
                            : zip_error_strerror(&error),
                     err);
        if (source)
            zip_source_free(source);
        else
            fclose(handle);
    }
    zip_error_fini(&error);
    return archive->zip;
}

static bool check_size(struct pp_archive *archive, pp_error *err)
{
    const uint64_t most = (uint64_t)MOST_GIBIBYTES << 30;
    zip_stat_t status;
    for (uint64_t i = 0; zip_stat_index(archive->zip, i, 0, &status) == 0; i++) {
        archive->total += PP_MIN(status.size, most + 1);
        if (archive->total > most)
            return pp_fail(err, PP_E_FORMAT, "%s would unpack to more than the limit of %d GiB",
                           archive->path, MOST_GIBIBYTES);
    }
    return true;
}

struct pp_archive *pp_archive_open(struct pp_input_stream *stream, pp_error *err)
{
    struct pp_archive *archive = calloc(1, sizeof *archive);
    if (!archive) {
        pp_fail_memory(err);
        return NULL;
    }
    archive->path = stream->path;
    archive->progress = stream->progress;
    bool is_pipe = pp_file_size(stream->file) == 0;
    if ((!is_pipe || copy_to_scratch(archive, stream, err)) &&
        open_zip(archive, is_pipe ? archive->scratch : stream->file, err) && check_size(archive, err))
        return archive;
    pp_archive_close(archive);
    return NULL;
}

void pp_archive_close(struct pp_archive *archive)
{
    if (!archive)
        return;
    if (archive->member)
        zip_fclose(archive->member);
    if (archive->zip)
        zip_discard(archive->zip);
    pp_file_close(archive->scratch);
    free(archive);
}

bool pp_archive_has(struct pp_archive *archive, const char *name)
{
    return zip_name_locate(archive->zip, name, 0) >= 0;
}

size_t pp_archive_count(struct pp_archive *archive, const char *start)
{
    size_t count = 0;
    const char *name;
    for (uint64_t i = 0; (name = zip_get_name(archive->zip, i, 0)) != NULL; i++)
        count += strncmp(name, start, strlen(start)) == 0 && name[strlen(start)];
    return count;
}

bool pp_archive_begin_member(struct pp_archive *archive, const char *name, pp_error *err)
{
    if (archive->member)
        zip_fclose(archive->member);
    archive->member = NULL;
    zip_stat_t status;
    if (zip_stat(archive->zip, name, 0, &status) == 0) {
        archive->is_deflated = status.comp_method == ZIP_CM_DEFLATE;
        archive->member =
            zip_fopen_index(archive->zip, status.index, archive->is_deflated ? ZIP_FL_COMPRESSED : 0);
    }
    if (!archive->member)
        return fail_damaged(archive, name, zip_strerror(archive->zip), err);
    if (archive->is_deflated)
        pp_inflater_begin(&archive->inflater, archive->member, status.crc);
    archive->member_name = status.name;
    archive->member_rest = status.size;
    return true;
}

/* Returns NULL, or else what is wrong with the member. */
static const char *read_some(struct pp_archive *archive, void *data, size_t size, size_t *got)
{
    if (archive->is_deflated)
        return pp_inflater_read(&archive->inflater, data, size, got);
    zip_int64_t count = zip_fread(archive->member, data, size);
    *got = (size_t)PP_MAX(count, 0);
    return count < 0 ? zip_file_strerror(archive->member) : NULL;
}

bool pp_archive_read(struct pp_archive *archive, void *data, size_t size, size_t *got, pp_error *err)
{
    for (*got = 0; *got < size;) {
        size_t count = 0;
        const char *fault = read_some(archive, (char *)data + *got, size - *got, &count);
        if (fault || count > archive->member_rest)
            return fail_damaged(archive, archive->member_name, fault ? fault : "longer than it says", err);
        if (count == 0)
            break;
        *got += count;
        archive->member_rest -= count;
    }
    archive->done += *got;
    if (archive->progress.tell)
        archive->progress.tell(archive->progress.context, archive->done, archive->total);
    return true;
}

bool pp_archive_read_ini(struct pp_archive *archive, const char *name, pp_ini_handler *handler, void *context,
                         pp_error *err)
{
    if (!pp_archive_begin_member(archive, name, err))
        return false;
    if (archive->member_rest > LONGEST_INI)
        return fail_damaged(archive, name, "larger than the limit of 1 MiB", err);
    size_t room = (size_t)archive->member_rest + 1, size = 0;
    char *text = malloc(room);
    char origin[200];
    snprintf(origin, sizeof origin, "%s: %s", archive->path, name);
    bool ok = text ? pp_archive_read(archive, text, room, &size, err) &&
                         pp_ini_parse(text, size, origin, handler, context, err)
                   : pp_fail_memory(err);
    free(text);
    return ok;
}
