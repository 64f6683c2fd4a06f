// The BASIC compiler: BASIC text in, Lua text out. It reads no file, clock or locale, and keeps
// nothing between calls, so any thread may use it. docs/basic.md describes the language.
//
//   lexer.c -> parse_*.c -> labels.c, declare.c, check_*.c, endless_loops.c, portable.c -> emit_*.c
//
// The Lua text is a chunk that takes one argument: the table that the run-time library's "core"
// module returns. It uses no global.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"

typedef struct {
    const char *path; // inside the game's folder
    const char *text; // as tw_text_decode gives it
    size_t length;
    bool portable; // as if it began with OPTION PORTABLE
    // Appends the text of another file of the game, or returns false.
    bool (*read_source)(void *context, const char *path, tw_buffer *text);
    void *context;
} tw_basic_source;

typedef struct {
    int file; // an index into the program's files
    int line;
} tw_basic_origin;

typedef struct {
    tw_buffer lua;
    char **files; // the source's own path, then the files that it includes
    size_t file_count;
    tw_basic_origin *origins; // where each line of `lua` came from; the first is at 0
    size_t origin_count;
    int deepest_line; // of `lua`: the one to blame if Lua finds it nested too deeply
} tw_basic_program;

// On failure `error` lists as many errors as fit, in source order, and there is nothing to free.
bool tw_basic_compile(const tw_basic_source *source, tw_basic_program *program, tw_error *error);
void tw_basic_program_free(tw_basic_program *program);

// The Lua text of a module of the run-time library, such as "core.lua", or NULL.
const char *tw_basic_runtime_module(const char *file);

// Appends the command reference, as Markdown.
void tw_basic_write_reference(tw_buffer *out);
