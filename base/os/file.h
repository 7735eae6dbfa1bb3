/* file.h: reading and writing files. Every error names the path and the system's reason. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

struct pp_file;

/* Opens a file, pipe or device for reading. Refuses a folder. */
struct pp_file *pp_file_open(const char *path, pp_error *err);

/* Closing it leaves the program's own open. */
struct pp_file *pp_file_standard_input(pp_error *err);

/* The same open file, put back to its start. Both move together, and each is closed by itself. */
struct pp_file *pp_file_again(const struct pp_file *file, pp_error *err);

/* Starts a file that will take the place of `path`. What is there stays untouched until pp_file_commit;
 * closing before that leaves no trace. A pipe or device is written directly. */
struct pp_file *pp_file_create(const char *path, pp_error *err);

/* Gives a created file its name. Writing may go on afterwards. A second call does nothing. */
bool pp_file_commit(struct pp_file *file, pp_error *err);

/* A file for writing and reading back, which has no name and vanishes when closed. */
struct pp_file *pp_file_scratch(pp_error *err);

/* Opens or makes a file for reading and rewriting, and holds it against other processes until it is closed.
 * PP_E_BUSY if another process holds it. */
struct pp_file *pp_file_claim(const char *path, pp_error *err);

/* Fills `data` unless the file ends first. `*got` says how much was read. */
bool pp_file_read(struct pp_file *file, void *data, size_t size, size_t *got, pp_error *err);

/* The same from an offset, without moving the file's position. */
bool pp_file_read_at(struct pp_file *file, uint64_t offset, void *data, size_t size, size_t *got,
                     pp_error *err);

/* Hands everything to the system at once, so that it outlives a kill. */
bool pp_file_write(struct pp_file *file, const void *data, size_t size, pp_error *err);

/* Replaces the contents of a claimed file. */
bool pp_file_rewrite(struct pp_file *file, const void *data, size_t size, pp_error *err);

/* 0 for a pipe or device. */
uint64_t pp_file_size(const struct pp_file *file);
const char *pp_file_path(const struct pp_file *file);

/* For libraries that take a descriptor. */
int pp_file_descriptor(const struct pp_file *file);

/* The same, from the start of the file. The caller closes it, which leaves `file` open. */
FILE *pp_file_as_stdio(const struct pp_file *file, pp_error *err);

/* NULL is harmless. */
void pp_file_close(struct pp_file *file);

/* Appends a whole file to `contents`. Refuses one of more than `limit` bytes. */
bool pp_file_load(const char *path, size_t limit, struct pp_buffer *contents, pp_error *err);

/* Writes a file whole or not at all. */
bool pp_file_save(const char *path, const void *data, size_t size, pp_error *err);
