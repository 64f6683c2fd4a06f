// Loops, jumps and TRY.
#include "basic/emitter.h"

// Lua's `for` takes four locals.
enum { MAX_COUNTED_DEPTH = 6, MAX_COUNTED_LOOPS = 2000 };

static void emit_body(tw_emitter *emitter, const tw_stmt *loop) {
    tw_basic_emit_block(emitter, &loop->body);
    tw_basic_new_line(emitter, loop->kind == STMT_FOR ? loop->place : loop->end);
    if (loop->is_continued) {
        tw_basic_put(emitter, "::n%d:: ", loop->id);
    }
}

static void emit_range(tw_emitter *emitter, const tw_stmt *loop) {
    tw_basic_emit_plain(emitter, loop->target);
    tw_basic_put(emitter, ",");
    tw_basic_emit_value(emitter, loop->limit);
    tw_basic_put(emitter, ",");
    tw_basic_emit_value(emitter, loop->step);
}

// 1 or -1, or 0 if only the running program can tell.
static int direction_of(const tw_expr *step) {
    const tw_expr *literal = tw_basic_literal(step);
    if (step->type->kind == TYPE_FLOAT && step->wanted != step->type) {
        return 0; // it may round to 0
    }
    if (literal && literal->kind == EXPR_FLOAT) {
        char first_digit = literal->text[strspn(literal->text, "0.")];
        return first_digit >= '1' && first_digit <= '9';
    }
    if (literal) {
        return (literal->integer > 0) - (literal->integer < 0);
    }
    return step->kind == EXPR_UNARY && step->op == OP_NEGATE ? -direction_of(step->left) : 0;
}

// Leaves in the counter the first of its values that is past the limit.
static void emit_last_count(tw_emitter *emitter, const tw_stmt *loop) {
    const char *counter = loop->target->variable->lua;
    const tw_expr *step = tw_basic_literal(loop->step);
    emitter->uses_scratch = true;
    tw_basic_put(emitter, " t1=");
    tw_basic_emit_value(emitter, loop->limit);
    if (step && step->kind == EXPR_INTEGER && step->integer == 1) {
        tw_basic_put(emitter, " if %s<=t1 then %s=t1+1 end", counter, counter);
        return;
    }
    tw_basic_put(emitter, " t2=");
    tw_basic_emit_value(emitter, loop->step);
    tw_basic_put(emitter, " t3=(t1-%s)//t2 if t3>=0 then %s=%s+(t3+1)*t2 end", counter, counter,
                 counter);
}

static void emit_counted_for(tw_emitter *emitter, const tw_stmt *loop) {
    tw_variable *counter = loop->target->variable;
    const char *home = counter->lua;
    const char *copy = tw_basic_format(emitter->compiler, "c%d", ++emitter->counted_depth);
    emitter->counted_loops++;
    tw_basic_put(emitter, "for %s=", copy);
    emit_range(emitter, loop);
    tw_basic_put(emitter, " do");
    bool is_seen_after_error = counter->owner ? emitter->try_depth > 0 : emitter->has_onlookers;
    if (loop->is_exited || ((loop->effects & EFFECT_FAILS) && is_seen_after_error)) {
        tw_basic_put(emitter, " %s=%s", home, copy);
    }
    const tw_expr *start = tw_basic_literal(loop->value);
    counter->lua = copy;
    counter->is_natural =
        start && start->kind == EXPR_INTEGER && start->integer >= 0 && direction_of(loop->step) > 0;
    emit_body(emitter, loop);
    counter->is_natural = false;
    counter->lua = home;
    emitter->counted_depth--;
    tw_basic_put(emitter, "end");
    emit_last_count(emitter, loop);
}

static void emit_general_for(tw_emitter *emitter, const tw_stmt *loop) {
    int direction = direction_of(loop->step);
    if (direction == 0) {
        tw_basic_put(emitter, "while R.within(");
        emit_range(emitter, loop);
        tw_basic_put(emitter, ") do");
    } else {
        tw_basic_put(emitter, "while ");
        tw_basic_emit_plain(emitter, loop->target);
        tw_basic_put(emitter, "%s", direction > 0 ? "<=" : ">=");
        tw_basic_emit_value(emitter, loop->limit);
        tw_basic_put(emitter, " do");
    }
    emit_body(emitter, loop);
    tw_basic_emit_plain(emitter, loop->target);
    tw_basic_put(emitter, "=");
    tw_basic_emit_plain(emitter, loop->target);
    tw_basic_put(emitter, "+");
    tw_basic_emit_value(emitter, loop->step);
    tw_basic_put(emitter, " end");
}

void tw_basic_emit_loop(tw_emitter *emitter, tw_stmt *loop) {
    if (loop->kind == STMT_FOR) {
        tw_basic_emit_plain(emitter, loop->target);
        tw_basic_put(emitter, "=");
        tw_basic_emit_value(emitter, loop->value);
        tw_basic_put(emitter, " ");
        bool counts = emitter->counted_depth < MAX_COUNTED_DEPTH &&
                      emitter->counted_loops < MAX_COUNTED_LOOPS && tw_basic_is_plain_count(loop);
        (counts ? emit_counted_for : emit_general_for)(emitter, loop);
    } else if (loop->kind == STMT_WHILE) {
        tw_basic_put(emitter, "while ");
        tw_basic_emit_value(emitter, loop->value);
        tw_basic_put(emitter, " do");
        emit_body(emitter, loop);
        tw_basic_put(emitter, "end");
    } else {
        tw_basic_put(emitter, "repeat");
        emit_body(emitter, loop);
        tw_basic_put(emitter, "until %s", loop->value ? "" : "false");
        if (loop->value) {
            tw_basic_emit_value(emitter, loop->value);
        }
    }
    if (loop->is_exited) {
        tw_basic_put(emitter, " ::x%d::", loop->id);
    }
}

static void emit_result(tw_emitter *emitter, const tw_stmt *jump) {
    const tw_routine *routine = emitter->routine;
    const tw_expr *value = jump->value;
    bool is_function = routine->kind == ROUTINE_FUNCTION;
    if (!value) {
        bool has_result = is_function && routine->result->kind != TYPE_NONE;
        tw_basic_put(emitter, "%s",
                     has_result ? tw_basic_zero_text(emitter, routine->result) : "nil");
    } else {
        const tw_variable *named = value->kind == EXPR_NAME ? value->variable : NULL;
        bool is_discarded =
            named && named->owner && !named->is_parameter && emitter->try_depth == 0;
        // The parentheses prevent a tail call, which would take this line out of tracebacks.
        tw_basic_put(emitter, "(");
        (is_discarded ? tw_basic_emit_value : tw_basic_emit_copy)(emitter, value);
        tw_basic_put(emitter, ")");
    }
    if (!is_function && emitter->compiler->main_may_return) {
        tw_basic_put(emitter, ",function() R.throw(\"RETURN without GOSUB\") end");
    }
}

static int try_depth_of_target(const tw_stmt *jump) {
    return jump->loop                ? jump->loop->try_depth
           : jump->kind == STMT_GOTO ? jump->label->try_depth
                                     : 0;
}

// `results` is the Lua text of what a returning jump gives, if that is worked out already.
static void emit_jump_with(tw_emitter *emitter, const tw_stmt *jump, const char *results) {
    bool returns = !jump->loop && jump->kind != STMT_GOTO;
    if (emitter->try_depth > try_depth_of_target(jump)) {
        tw_try_exit *exit = NEW(emitter->compiler, tw_try_exit);
        tw_try_exit *others = *emitter->try_exits;
        *exit = (tw_try_exit){jump, others ? others->number + 1 : 1, others};
        *emitter->try_exits = exit;
        tw_basic_put(emitter, "do return %d%s", exit->number, returns ? "," : "");
    } else if (jump->loop) {
        tw_basic_put(emitter, "goto %c%d", jump->kind == STMT_EXIT ? 'x' : 'n', jump->loop->id);
        return;
    } else if (returns) {
        tw_basic_put(emitter, "do return ");
    } else if (jump->label->routine == emitter->routine) {
        tw_basic_put(emitter, "goto l%d", jump->label->id);
        return;
    } else {
        tw_basic_put(emitter, "do return %s(%d)", jump->label->routine->storage.lua,
                     jump->label->id);
    }
    if (returns && results) {
        tw_basic_put(emitter, "%s", results);
    } else if (returns) {
        emit_result(emitter, jump);
    }
    tw_basic_put(emitter, " end");
}

void tw_basic_emit_jump(tw_emitter *emitter, const tw_stmt *jump) {
    emit_jump_with(emitter, jump, NULL);
}

// A subroutine may go on in the main program. If that runs off its end, the GOSUB does not return.
void tw_basic_emit_gosub(tw_emitter *emitter, const tw_stmt *statement) {
    const tw_label *label = statement->label;
    if (!emitter->compiler->main.is_entered || emitter->routine->kind == ROUTINE_FUNCTION) {
        tw_basic_put(emitter, "%s(%d)", label->routine->storage.lua, label->id);
        return;
    }
    tw_basic_put(emitter, "if %s(%d)==R.RAN_OFF then ", label->routine->storage.lua, label->id);
    emit_jump_with(emitter, statement, "R.RAN_OFF");
    tw_basic_put(emitter, " end");
}

static void emit_handler(tw_emitter *emitter, const tw_stmt *statement) {
    tw_basic_put(emitter, "function(message,e%d) ", ++emitter->catch_depth);
    if (statement->target) {
        tw_basic_new_line(emitter, statement->handler->place);
        tw_basic_emit_plain(emitter, statement->target);
        tw_basic_put(emitter, "=message");
    }
    tw_basic_emit_block(emitter, &statement->handler->body);
    tw_basic_put(emitter, " end");
    emitter->catch_depth--;
}

void tw_basic_emit_try(tw_emitter *emitter, const tw_stmt *statement) {
    tw_try_exit *exits = NULL;
    tw_try_exit **outer_exits = emitter->try_exits;
    emitter->try_exits = &exits;
    emitter->try_depth++;
    emitter->uses_scratch = true;
    tw_basic_put(emitter, "t1,t2,t3=R.try(function()");
    tw_basic_emit_block(emitter, &statement->body);
    tw_basic_put(emitter, " end,%s", statement->handler ? "" : "nil");
    if (statement->handler) {
        emit_handler(emitter, statement);
    }
    if (statement->cleanup) {
        tw_basic_put(emitter, ",function()");
        tw_basic_emit_block(emitter, &statement->cleanup->body);
        tw_basic_put(emitter, " end");
    }
    tw_basic_put(emitter, ")");
    emitter->try_depth--;
    emitter->try_exits = outer_exits;
    for (const tw_try_exit *exit = exits; exit; exit = exit->next) {
        tw_basic_new_line(emitter, exit->jump->place);
        tw_basic_put(emitter, "if t1==%d then ", exit->number);
        emit_jump_with(emitter, exit->jump, "t2,t3");
        tw_basic_put(emitter, " end");
    }
}
