// Statements, but for loops, jumps and TRY.
#include "basic/emitter.h"

void tw_basic_emit_declaration(tw_emitter *emitter, const tw_stmt *statement) {
    const tw_variable *variable = statement->variable;
    const tw_expr *sizes = statement->declaration->sizes;
    if (statement->declaration->is_constant) {
        return;
    }
    if (sizes) {
        tw_basic_put(emitter, "R.dim(%s,T[%d]", variable->lua, variable->type->id);
        tw_basic_emit_values(emitter, sizes, false);
        tw_basic_put(emitter, ") ");
    }
    if (!statement->value) {
        return;
    }
    if (is_aggregate(variable->type)) {
        tw_basic_put(emitter, "R.%s(%s,", sizes ? "overlay" : "assign", variable->lua);
        tw_basic_emit_copy(emitter, statement->value);
        tw_basic_put(emitter, ",T[%d])", variable->type->id);
    } else {
        tw_basic_put(emitter, "%s=", variable->lua);
        tw_basic_emit_value(emitter, statement->value);
    }
}

static void notice_call(void *found, tw_expr *node) {
    *(bool *)found |=
        node->kind == EXPR_CALL || (node->kind == EXPR_NAME && node->effects & EFFECT_VARIES);
}

// INC a[Next()] names its target twice, and must work it out once.
static bool pin_target(tw_emitter *emitter, tw_expr *target) {
    bool has_call = false;
    tw_basic_each_node(target, notice_call, &has_call);
    if (!has_call) {
        return false;
    }
    emitter->uses_scratch = true;
    tw_basic_put(emitter, "t3=");
    tw_basic_emit_plain(emitter, target->left);
    target->left->lua = "t3";
    if (target->right) {
        tw_basic_put(emitter, " t4=");
        tw_basic_emit_plain(emitter, target->right);
        target->right->lua = "t4";
    }
    tw_basic_put(emitter, " ");
    return true;
}

static void emit_assignment(tw_emitter *emitter, tw_stmt *statement) {
    tw_expr *target = statement->target;
    tw_expr *value = statement->value;
    bool is_pinned = statement->kind == STMT_UPDATE && pin_target(emitter, target);
    if (!(target->effects & EFFECT_CALLS) && !is_pinned) {
        tw_basic_emit_preparation(emitter, value);
    }
    if (is_aggregate(target->type)) {
        // In place, since a REF parameter may be the same array or record.
        tw_basic_put(emitter, "R.assign(");
        tw_basic_emit_plain(emitter, target);
        tw_basic_put(emitter, ",");
        tw_basic_emit_copy(emitter, value);
        tw_basic_put(emitter, ",T[%d])", target->type->id);
    } else if (target->kind == EXPR_MEMBER && !target->variable) {
        tw_basic_put(emitter, "R.dim(");
        tw_basic_emit_plain(emitter, target->left);
        tw_basic_put(emitter, ",T[%d],", target->left->type->id);
        tw_basic_emit_value(emitter, value);
        tw_basic_put(emitter, ")");
    } else if (target->kind == EXPR_INDEX && !target->right->lua) {
        tw_basic_emit_plain(emitter, target->left);
        tw_basic_put(emitter, "[");
        tw_basic_emit_early(emitter, target->right, value->effects);
        tw_basic_put(emitter, "]=");
        tw_basic_emit_value(emitter, value);
    } else {
        tw_basic_emit_plain(emitter, target);
        tw_basic_put(emitter, "=");
        tw_basic_emit_value(emitter, value);
    }
}

static void emit_case_tests(tw_emitter *emitter, const tw_expr *tests) {
    for (const tw_expr *test = tests; test; test = test->next) {
        bool is_any = is_dynamic(test->wanted);
        tw_basic_put(emitter, "%s%s", test == tests ? "" : " or ",
                     is_any ? "0==R.differ(t1," : "t1==(");
        tw_basic_emit_value(emitter, test);
        tw_basic_put(emitter, ")");
    }
}

static void emit_branches(tw_emitter *emitter, const tw_stmt *statement) {
    for (const tw_arm *arm = statement->arms; arm; arm = arm->next) {
        bool is_first = arm == statement->arms;
        tw_basic_new_line(emitter, arm->place);
        if (!arm->tests) {
            tw_basic_put(emitter, "%s", is_first ? "do" : "else");
        } else {
            tw_basic_put(emitter, "%s", is_first ? "if " : "elseif ");
            (statement->kind == STMT_IF ? tw_basic_emit_value : emit_case_tests)(emitter,
                                                                                 arm->tests);
            tw_basic_put(emitter, " then");
        }
        tw_basic_emit_block(emitter, &arm->body);
    }
    tw_basic_put(emitter, "%s", statement->arms ? " end" : "");
}

static void emit_library_statement(tw_emitter *emitter, const tw_stmt *statement) {
    static const char *const functions[] = {
        [STMT_END] = "end_script",       [STMT_THROW] = "throw",
        [STMT_AWAIT_TASK] = "await_all", [STMT_AWAIT_ALL] = "await_all",
        [STMT_AWAIT_ANY] = "await_any",  [STMT_CANCEL_TASK] = "cancel_task",
    };
    tw_basic_put(emitter, "R.%s(", functions[statement->kind]);
    tw_basic_emit_values(emitter, statement->value, true);
    tw_basic_put(emitter, ")");
}

static void emit_statement(tw_emitter *emitter, tw_stmt *statement) {
    switch (statement->kind) {
    case STMT_DECLARE:
        tw_basic_emit_declaration(emitter, statement);
        break;
    case STMT_ASSIGN:
    case STMT_UPDATE:
        emit_assignment(emitter, statement);
        break;
    case STMT_CALL:
        tw_basic_emit_plain(emitter, statement->value);
        break;
    case STMT_IF:
        tw_basic_emit_preparation(emitter, statement->arms->tests);
        emit_branches(emitter, statement);
        break;
    case STMT_SELECT:
        emitter->uses_scratch = true;
        tw_basic_put(emitter, "t1=");
        tw_basic_emit_value(emitter, statement->value);
        emit_branches(emitter, statement);
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_REPEAT:
    case STMT_DO:
        tw_basic_emit_loop(emitter, statement);
        break;
    case STMT_LABEL:
        tw_basic_put(emitter, "::l%d::", statement->label->id);
        break;
    case STMT_EXIT:
    case STMT_CONTINUE:
    case STMT_GOTO:
    case STMT_RETURN:
    case STMT_EXIT_FUNCTION:
        tw_basic_emit_jump(emitter, statement);
        break;
    case STMT_GOSUB:
        tw_basic_emit_gosub(emitter, statement);
        break;
    case STMT_TRY:
        tw_basic_emit_try(emitter, statement);
        break;
    case STMT_RETHROW:
        tw_basic_put(emitter, "R.rethrow(e%d)", emitter->catch_depth);
        break;
    case STMT_START_TASK:
        tw_basic_emit_plain(emitter, statement->target);
        tw_basic_put(emitter, "=R.start_task(%s,%d)", statement->label->routine->storage.lua,
                     statement->label->id);
        break;
    default:
        emit_library_statement(emitter, statement);
    }
}

void tw_basic_emit_block(tw_emitter *emitter, const tw_block *block) {
    emitter->block_depth++;
    for (tw_stmt *statement = block->first; statement; statement = statement->next) {
        tw_basic_new_line(emitter, statement->place);
        emit_statement(emitter, statement);
    }
    emitter->block_depth--;
}
