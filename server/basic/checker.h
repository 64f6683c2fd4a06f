// Resolves names and gives every expression its type. It only annotates the tree, so it can run
// quietly several times while it infers what functions return and which variables hold tasks.
#pragma once

#include "basic/commands.h"
#include "basic/compiler.h"

// Frames of recursion, through operators, constants and the results of functions.
enum { MAX_CHECK_DEPTH = 2 * MAX_OPERATOR_CHAIN + 500 };

typedef struct {
    tw_compiler *compiler;
    tw_routine *routine;
    tw_stmt *loop;
    int loop_depth;
    int try_depth;
    int catch_depth;
    int depth;
    int pass;
    int64_t nodes;
    bool has_learnt; // a type changed in this pass
} tw_checker;

// check_expression.c
tw_type *tw_basic_check_any(tw_checker *checker, tw_expr *expression); // it may give no value
tw_type *tw_basic_check_value(tw_checker *checker, tw_expr *expression);
void tw_basic_check_constant(tw_checker *checker, tw_variable *constant);

// Has a checked value converted to `type`. Returns the effects of evaluating and converting it.
unsigned tw_basic_convert(tw_checker *checker, tw_expr *expression, tw_type *type);

// Checks and converts.
unsigned tw_basic_check_as(tw_checker *checker, tw_expr *expression, tw_type *type);

// The variable or field that `target` is, or is an element of; NULL if there is none.
tw_variable *tw_basic_root(const tw_expr *target);

// Lets a variable of no stated type hold task handles if it is given a `value` that may be one.
void tw_basic_loosen(tw_checker *checker, tw_variable *variable, const tw_type *value);

// check_operator.c: the operands are checked already.
tw_type *tw_basic_check_unary(tw_checker *checker, tw_expr *node);
tw_type *tw_basic_check_binary(tw_checker *checker, tw_expr *node);

// check_statement.c: each returns its effects.
unsigned tw_basic_check_block(tw_checker *checker, tw_block *block);
unsigned tw_basic_check_sizes(tw_checker *checker, const tw_stmt *statement);

// check_call.c
void tw_basic_index_commands(tw_compiler *compiler);
void tw_basic_use_area(tw_compiler *compiler, const tw_basic_area *area);
tw_type *tw_basic_check_call(tw_checker *checker, tw_expr *call);
void tw_basic_note_call(tw_checker *checker, tw_routine *callee);
void tw_basic_infer_result(tw_checker *checker, tw_routine *function);
void tw_basic_check_hook(tw_compiler *compiler, tw_routine *function);

static inline tw_type *unknown_type(tw_checker *checker) {
    return simple_type(checker->compiler, TYPE_UNKNOWN);
}

// A use inside a loop counts for more.
static inline void count_use(const tw_checker *checker, tw_variable *variable) {
    int depth = checker->loop_depth < 6 ? checker->loop_depth : 6;
    variable->weight += checker->compiler->is_quiet ? 0 : INT64_C(1) << 3 * depth;
}
