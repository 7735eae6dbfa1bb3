/* output.h: results to standard output or a file; warnings and errors to standard error. */
#pragma once
#include <stdio.h>

#include "api/session.h"
#include "symbols/listing.h"
#include "ui/cli/arguments.h"

/* A NULL `path`, or "-", is standard output. A file is written whole or not at all. */
bool pp_output_write(const struct pp_buffer *text, const char *path, pp_error *err);

/* Before a session is opened: has it keep what the report's format needs, and refuses what cannot work. */
bool pp_output_prepare(struct pp_arguments *arguments, pp_error *err);

/* Source files, with the --source-map rules. The caller frees them. */
struct pp_sources *pp_output_sources(const struct pp_arguments *arguments, pp_error *err);

/* Writes the session's report as the arguments ask. */
bool pp_output_report(struct pp_session *session, const struct pp_arguments *arguments, pp_error *err);

void pp_output_warnings(const struct pp_summary *summary);
void pp_output_error(const pp_error *error);

/* Prints `text` after `lead`, in lines that start under its first word. */
void pp_output_paragraph(FILE *stream, const char *lead, const char *text);
