/* archive.h: the ZIP archives in which sigrok and DSView save a capture. */
#pragma once
#include "base/ini.h"
#include "formats/input_stream.h"

struct pp_archive;

enum {
    PP_ARCHIVE_PIECE_BYTES = 64 * 1024,
};

/* Whether a file begins like an archive with a member whose name starts so. */
bool pp_archive_shows(const uint8_t *head, size_t size, const char *name);

/* Uses up the stream. A pipe is copied to a scratch file first, since the list of members is at the end. */
struct pp_archive *pp_archive_open(struct pp_input_stream *stream, pp_error *err);
void pp_archive_close(struct pp_archive *archive);

bool pp_archive_has(struct pp_archive *archive, const char *name);

/* How many members have names that start so. */
size_t pp_archive_count(struct pp_archive *archive, const char *start);

bool pp_archive_read_ini(struct pp_archive *archive, const char *name, pp_ini_handler *handler, void *context,
                         pp_error *err);

bool pp_archive_begin_member(struct pp_archive *archive, const char *name, pp_error *err);

/* Fills `data` unless the member ends first. */
bool pp_archive_read(struct pp_archive *archive, void *data, size_t size, size_t *got, pp_error *err);
