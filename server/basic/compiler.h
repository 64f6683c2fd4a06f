// What the compiler's passes share: one compilation's memory, files, errors and tree.
#pragma once

#include "basic/basic.h"
#include "basic/syntax.h"

// docs/basic.md states these.
enum {
    MAX_BLOCK_DEPTH = 100,
    TRY_BLOCK_DEPTH = 4, // what one TRY counts as
    MAX_EXPRESSION_DEPTH = 100,
    MAX_OPERATOR_CHAIN = 1000,
    MAX_ARGUMENTS = 64,
    MAX_DIMENSIONS = 6,
    MAX_TYPE_DEPTH = 64,
    MAX_INCLUDE_DEPTH = 16,
    MAX_FILES = 1000,
    MAX_SOURCE_BYTES = 8 << 20,
};

typedef struct {
    const char *path;
    const char *text; // followed by a NUL
    int length;
} tw_basic_file;

typedef struct {
    tw_place place;
    const char *message;
} tw_basic_problem;

typedef struct {
    const tw_basic_source *source;
    struct tw_arena_chunk *arena;

    tw_basic_file *files;
    size_t file_count;
    size_t source_bytes;

    tw_basic_problem *problems;
    size_t problem_count;
    bool is_quiet;   // types are being inferred, and errors wait for the last pass
    bool has_halted; // a limit was passed, and the tree is not worth checking

    bool is_explicit;
    bool is_portable;
    tw_routine main; // the first of all routines; it holds the variables that have no owner
    tw_routine *last_routine;
    tw_type simple_types[TYPE_RECORD];
    tw_type *types; // records and arrays
    tw_type *last_type;
    tw_names type_names;
    tw_names functions;
    tw_names commands;
    tw_names keywords;
    int next_id;
    bool has_tasks;
    bool has_try;
    bool main_may_return; // the main flow can come to a RETURN that no GOSUB led to
    unsigned areas;       // a bit for each area of commands that is used
} tw_compiler;

// arena.c: all of it is zeroed, and freed with the compiler.
__attribute__((returns_nonnull)) void *tw_basic_allocate(tw_compiler *compiler, size_t size);
char *tw_basic_copy(tw_compiler *compiler, const char *bytes, size_t length);
__attribute__((format(printf, 2, 3))) char *tw_basic_format(tw_compiler *compiler,
                                                            const char *format, ...);
void tw_basic_free_arena(tw_compiler *compiler);

#define NEW(compiler, type) ((type *)tw_basic_allocate(compiler, sizeof(type)))

// names.c
bool tw_basic_same_name(const char *a, const char *b);
void *tw_basic_find(const tw_names *names, const char *name);
void tw_basic_define(tw_compiler *compiler, tw_names *names, const char *name, void *value);

// problems.c
__attribute__((format(printf, 3, 4))) void tw_basic_report(tw_compiler *compiler, tw_place place,
                                                           const char *format, ...);

// Reports that there is no such `what`, with the nearest name in the tables; the second may be
// NULL.
void tw_basic_report_unknown(tw_compiler *compiler, tw_place place, const char *what,
                             const char *name, const tw_names *known, const tw_names *also_known);
void tw_basic_write_problems(tw_compiler *compiler, tw_error *error);

// types.c
void tw_basic_init_types(tw_compiler *compiler);
tw_type *tw_basic_new_type(tw_compiler *compiler, tw_type_kind kind, const char *name);
tw_type *tw_basic_array_of(tw_compiler *compiler, tw_type *element);
tw_type *tw_basic_suffix_type(tw_compiler *compiler, const char *name);
bool tw_basic_converts(const tw_type *from, const tw_type *to);

// What an array of `element` is sorted and searched by.
tw_type *tw_basic_key_type(tw_type *element);

// The type of a command's parameter (commands.h). `array` is the type whose method it is, if any.
tw_type *tw_basic_marked_type(tw_compiler *compiler, char mark, const tw_type *array);

static inline tw_type *simple_type(tw_compiler *compiler, tw_type_kind kind) {
    return &compiler->simple_types[kind];
}

static inline bool is_truth(const tw_type *type) {
    return type->kind == TYPE_CONDITION || type->kind == TYPE_BOOLEAN;
}

static inline bool is_numeric(const tw_type *type) {
    return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT || is_truth(type);
}

static inline bool is_dynamic(const tw_type *type) {
    return type->kind == TYPE_ANY || type->kind == TYPE_LOOSE;
}

static inline bool is_aggregate(const tw_type *type) {
    return type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY;
}

static inline bool is_comparison(tw_operator op) {
    return op >= OP_EQUAL && op <= OP_AT_LEAST;
}

// parse_expression.c
tw_expr *tw_basic_new_expression(tw_compiler *compiler, tw_expr_kind kind, tw_place place);

// walk.c
typedef void tw_visit_block(void *context, tw_block *block);
typedef void tw_visit_stmt(void *context, tw_stmt *statement);
typedef void tw_visit_expr(void *context, tw_expr *expression);

// The blocks directly inside a statement.
void tw_basic_each_block(tw_stmt *statement, tw_visit_block *visit, void *context);

// Every statement in a block, at any depth, in source order.
void tw_basic_each_statement(tw_block *block, tw_visit_stmt *visit, void *context);

// Every node of a statement's own expressions, but not of its blocks.
void tw_basic_each_expression(tw_stmt *statement, tw_visit_expr *visit, void *context);
void tw_basic_each_node(tw_expr *list, tw_visit_expr *visit, void *context);
int tw_basic_count(const tw_expr *list);

// declare.c. `function` is NULL for the main program and its subroutines.
tw_variable *tw_basic_find_variable(tw_compiler *compiler, const tw_routine *function,
                                    const char *name);
tw_variable *tw_basic_add_variable(tw_compiler *compiler, tw_routine *function, const char *name);

static inline tw_routine *function_or_null(tw_routine *routine) {
    return routine->kind == ROUTINE_FUNCTION ? routine : NULL;
}

// check_expression.c: the number or text that a checked expression plainly is, through constants.
const tw_expr *tw_basic_literal(const tw_expr *expression);

// The passes, in order.
void tw_basic_parse(tw_compiler *compiler);
void tw_basic_find_subroutines(tw_compiler *compiler);
void tw_basic_declare(tw_compiler *compiler);
void tw_basic_check(tw_compiler *compiler);
void tw_basic_check_loops(tw_compiler *compiler);
void tw_basic_check_portable(tw_compiler *compiler);
void tw_basic_emit(tw_compiler *compiler, tw_basic_program *program);

#define LOOP_WITHOUT_SYNC "DO/LOOP requires SYNC() so the loop can yield a frame"
