// Writes a checked tree as Lua. Names in the Lua text:
//
//     R        the run-time library           T      the descriptions of records and arrays
//     v1, ...  the most used shared variables, functions and subroutines; the rest are in V
//     a1, ...  the most used variables of a function's call; the rest are in L
//     t1..t4   scratch, for one statement     c1     a loop's counter
//
// Lua allows a function 200 locals and 255 upvalues, hence V and L. No other local is declared in
// the middle of a block, so a goto never jumps into the scope of one.
#pragma once

#include "basic/commands.h"
#include "basic/compiler.h"

// A jump out of a TRY, whose blocks are Lua functions: they return its number, and the code after
// the TRY takes it up.
typedef struct tw_try_exit {
    const tw_stmt *jump;
    int number;
    struct tw_try_exit *next;
} tw_try_exit;

typedef struct {
    tw_compiler *compiler;
    tw_basic_program *program;
    size_t origin_capacity;
    tw_routine *routine;
    bool uses_scratch;
    int expression_depth;
    int block_depth;
    int deepest; // of blocks and expressions together, so far
    int try_depth;
    tw_try_exit **try_exits;
    int catch_depth;
    int counted_depth; // of loops that became Lua's own `for`
    int counted_loops;
    bool has_onlookers; // code may still read the variables after an error
} tw_emitter;

// emit_program.c
__attribute__((format(printf, 2, 3))) void tw_basic_put(tw_emitter *emitter, const char *format,
                                                        ...);
void tw_basic_new_line(tw_emitter *emitter, tw_place place);

// emit_value.c
typedef struct {
    const char *before;
    const char *after;
} tw_wrapping;

tw_wrapping tw_basic_conversion(tw_emitter *emitter, const tw_type *from, const tw_type *to);
const char *tw_basic_type_text(tw_emitter *emitter, const tw_type *type);
const char *tw_basic_zero_text(tw_emitter *emitter, const tw_type *type);

// As its own type; as the type that is wanted of it; and that, as a value that nothing else holds.
void tw_basic_emit_plain(tw_emitter *emitter, const tw_expr *expression);
void tw_basic_emit_value(tw_emitter *emitter, const tw_expr *expression);
void tw_basic_emit_copy(tw_emitter *emitter, const tw_expr *expression);

// As tw_basic_emit_value, read now although code with `later_effects` runs before it is used.
void tw_basic_emit_early(tw_emitter *emitter, const tw_expr *expression, unsigned later_effects);

// Each with a comma before it, but for the first if `is_first`.
void tw_basic_emit_values(tw_emitter *emitter, const tw_expr *list, bool is_first);

// emit_operator.c
void tw_basic_emit_operator(tw_emitter *emitter, const tw_expr *node);

// Emits statements that work out parts of the next statement's `value` in advance, where that
// makes it faster.
void tw_basic_emit_preparation(tw_emitter *emitter, tw_expr *value);

// emit_statement.c
void tw_basic_emit_block(tw_emitter *emitter, const tw_block *block);
void tw_basic_emit_declaration(tw_emitter *emitter, const tw_stmt *statement);

// counted_loop.c: whether Lua's own `for` can run a FOR loop.
bool tw_basic_is_plain_count(tw_stmt *loop);

// emit_flow.c
void tw_basic_emit_loop(tw_emitter *emitter, tw_stmt *loop);
void tw_basic_emit_jump(tw_emitter *emitter, const tw_stmt *jump);
void tw_basic_emit_gosub(tw_emitter *emitter, const tw_stmt *statement);
void tw_basic_emit_try(tw_emitter *emitter, const tw_stmt *statement);
