// The chunk as a whole: where variables live, their first values, and the routines.
#include <stdlib.h>

#include "base/alloc.h"
#include "basic/emitter.h"

enum { SHARED_LOCALS = 90, FUNCTION_LOCALS = 80, MAX_LUA_BYTES = 64 << 20 };

void tw_basic_put(tw_emitter *emitter, const char *format, ...) {
    tw_basic_program *program = emitter->program;
    va_list arguments;
    va_start(arguments, format);
    if (strcmp(format, "%s") == 0) {
        tw_buffer_add_text(&program->lua, va_arg(arguments, const char *));
    } else if (!strchr(format, '%')) {
        tw_buffer_add_text(&program->lua, format);
    } else {
        tw_buffer_vprintf(&program->lua, format, arguments);
    }
    va_end(arguments);
    if (program->lua.length > MAX_LUA_BYTES && !emitter->compiler->has_halted) {
        tw_basic_report(emitter->compiler, emitter->compiler->main.place,
                        "the program is too large once its constants are written out");
        emitter->compiler->has_halted = true;
    }
}

void tw_basic_new_line(tw_emitter *emitter, tw_place place) {
    tw_basic_program *program = emitter->program;
    if (program->origin_count > 0) {
        tw_buffer_add_char(&program->lua, '\n');
    }
    program->origins = tw_grow(program->origins, &emitter->origin_capacity,
                               program->origin_count + 1, sizeof *program->origins);
    program->origins[program->origin_count++] = (tw_basic_origin){place.file, place.line};
}

typedef struct {
    tw_variable *variable;
    size_t order;
} candidate;

typedef struct {
    candidate *items;
    size_t count;
    size_t capacity;
} candidates;

static void add_candidate(candidates *list, tw_variable *variable) {
    list->items = tw_grow(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count] = (candidate){variable, list->count};
    list->count++;
}

static int most_used_first(const void *left, const void *right) {
    const candidate *a = left;
    const candidate *b = right;
    if (a->variable->weight != b->variable->weight) {
        return a->variable->weight > b->variable->weight ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

// Declares the variables of a routine, and the others that are in `list`, which it frees.
static void emit_variables(tw_emitter *emitter, const tw_routine *routine, candidates *list,
                           size_t locals) {
    tw_compiler *compiler = emitter->compiler;
    bool is_shared = routine->kind == ROUTINE_MAIN;
    for (tw_variable *variable = routine->variables; variable; variable = variable->next) {
        if (!variable->constant && !variable->is_parameter) {
            add_candidate(list, variable);
        }
    }
    if (list->count > 0) {
        qsort(list->items, list->count, sizeof *list->items, most_used_first);
    }
    const char *table = is_shared ? "V" : "L";
    for (size_t i = 0; i < list->count; i++) {
        tw_variable *variable = list->items[i].variable;
        if (i == locals) {
            tw_basic_put(emitter, " local %s={}", table);
        }
        variable->lua = i < locals
                            ? tw_basic_format(compiler, "%c%zu", is_shared ? 'v' : 'a', i + 1)
                            : tw_basic_format(compiler, "%s[%zu]", table, i + 1 - locals);
        if (variable->declared_by && is_aggregate(variable->type)) {
            tw_basic_new_line(emitter, variable->declared_by->place);
        }
        tw_basic_put(emitter, " %s%s=%s", i < locals ? "local " : "", variable->lua,
                     variable->type ? tw_basic_zero_text(emitter, variable->type) : "false");
    }
    free(list->items);
}

static void emit_shared_variables(tw_emitter *emitter) {
    candidates list = {0};
    tw_routine *flow = &emitter->compiler->main;
    add_candidate(&list, &flow->storage);
    for (tw_routine *routine = flow->next; routine; routine = routine->next) {
        add_candidate(&list, &routine->storage);
    }
    emit_variables(emitter, flow, &list, SHARED_LOCALS);
}

static void emit_modules(tw_emitter *emitter) {
    tw_basic_put(emitter, "%s", emitter->compiler->has_try ? " R.use(\"try\")" : "");
    for (int i = 0; tw_basic_areas[i]; i++) {
        if ((emitter->compiler->areas & 1U << i) && tw_basic_areas[i]->module) {
            tw_basic_put(emitter, " R.use(\"%s\")", tw_basic_areas[i]->module);
        }
    }
}

static void emit_types(tw_emitter *emitter) {
    const tw_type *last = emitter->compiler->last_type;
    tw_basic_put(emitter, " local T=R.new_types(%d)", last ? last->id : 0);
    for (const tw_type *type = emitter->compiler->types; type; type = type->next) {
        if (type->element) {
            tw_basic_put(emitter, " T[%d].element=%s", type->id,
                         tw_basic_type_text(emitter, type->element));
        }
        for (const tw_stmt *field = type->fields; field; field = field->next) {
            tw_basic_new_line(emitter, field->place);
            tw_basic_put(emitter, "R.add_field(T[%d],\"%s\",%s", type->id, field->name,
                         tw_basic_type_text(emitter, field->variable->type));
            tw_basic_emit_values(emitter, field->declaration->sizes, false);
            tw_basic_put(emitter, ")");
        }
    }
}

static bool is_constant_global(const tw_stmt *statement) {
    if (statement->kind != STMT_DECLARE || statement->declaration->scope != SCOPE_GLOBAL ||
        statement != statement->variable->declared_by) {
        return false;
    }
    unsigned effects = statement->value ? statement->value->effects : 0;
    for (const tw_expr *size = statement->declaration->sizes; size; size = size->next) {
        effects |= size->effects;
    }
    return effects == 0;
}

// These have their values from the start, even if the program never comes to their line.
static void emit_constant_globals(tw_emitter *emitter, const tw_routine *routine) {
    for (const tw_stmt *statement = routine->body.first; statement; statement = statement->next) {
        if (is_constant_global(statement)) {
            tw_basic_new_line(emitter, statement->place);
            tw_basic_emit_declaration(emitter, statement);
        }
    }
}

static void emit_body(tw_emitter *emitter, tw_routine *routine) {
    static const char scratch[] = " local t1,t2,t3,t4";
    emitter->routine = routine;
    emitter->counted_loops = 0;
    emitter->uses_scratch = false;
    size_t start = emitter->program->lua.length;
    tw_basic_put(emitter, "%s", scratch);
    const tw_stmt *first = routine->body.first;
    for (const tw_stmt *later = first ? first->next : NULL; later; later = later->next) {
        if (later->kind == STMT_LABEL && later->label->is_entry) {
            tw_basic_put(emitter, " if entry==%d then goto l%d end", later->label->id,
                         later->label->id);
        }
    }
    tw_basic_emit_block(emitter, &routine->body);
    // Declaring them would cost a small function a good part of its time.
    if (!emitter->uses_scratch) {
        memset(emitter->program->lua.data + start, ' ', strlen(scratch));
    }
}

static void emit_function(tw_emitter *emitter, tw_routine *function) {
    size_t count = 0;
    tw_basic_put(emitter, "%s=function(", function->storage.lua);
    for (const tw_stmt *parameter = function->parameters; parameter; parameter = parameter->next) {
        parameter->variable->lua = tw_basic_format(emitter->compiler, "p%zu", ++count);
        tw_basic_put(emitter, "%s%s", count > 1 ? "," : "", parameter->variable->lua);
    }
    tw_basic_put(emitter, ")");
    emit_variables(emitter, function, &(candidates){0}, FUNCTION_LOCALS - count);
    emit_body(emitter, function);
    tw_basic_put(emitter, " end");
}

static void emit_hook(tw_emitter *emitter, const tw_routine *function) {
    tw_compiler *compiler = emitter->compiler;
    tw_basic_signature signature = tw_basic_read_signature(function->hook->parameters);
    tw_basic_new_line(emitter, function->place);
    tw_basic_put(emitter, "R.use(\"hooks\") R.hook(\"%s\",function(p1,p2,p3) return %s(",
                 function->hook->name, function->storage.lua);
    int index = 0;
    for (const tw_stmt *parameter = function->parameters; parameter; parameter = parameter->next) {
        const tw_type *given = tw_basic_marked_type(compiler, signature.marks[index++], NULL);
        tw_wrapping conversion = tw_basic_conversion(emitter, given, parameter->variable->type);
        tw_basic_put(emitter, "%s%sp%d%s", index > 1 ? "," : "", conversion.before, index,
                     conversion.after);
    }
    tw_basic_put(emitter, ") end)");
}

static void emit_routine(tw_emitter *emitter, tw_routine *routine) {
    tw_basic_new_line(emitter, routine->place);
    if (routine->kind == ROUTINE_FUNCTION) {
        emit_function(emitter, routine);
    } else {
        tw_basic_put(emitter, "%s=function(entry)", routine->storage.lua);
        emit_body(emitter, routine);
        tw_basic_put(emitter, " return R.RAN_OFF end");
    }
    if (routine->hook) {
        emit_hook(emitter, routine);
    }
}

void tw_basic_emit(tw_compiler *compiler, tw_basic_program *program) {
    tw_emitter emitter = {.compiler = compiler, .program = program};
    tw_routine *flow = &compiler->main;
    emitter.has_onlookers = compiler->has_tasks || compiler->has_try;
    tw_basic_new_line(&emitter, flow->place);
    tw_basic_put(&emitter, "local R=...");
    emit_modules(&emitter);
    emit_types(&emitter);
    emit_shared_variables(&emitter);
    for (const tw_routine *routine = flow; routine; routine = routine->next) {
        emitter.has_onlookers |= routine->hook != NULL;
        if (routine->kind != ROUTINE_FUNCTION) {
            emit_constant_globals(&emitter, routine);
        }
    }
    for (tw_routine *routine = flow->next; routine; routine = routine->next) {
        emit_routine(&emitter, routine);
    }
    if (flow->is_entered) {
        emit_routine(&emitter, flow);
        tw_basic_put(&emitter, " return %s()", flow->storage.lua);
    } else {
        // In the chunk itself, the shared variables are registers and not upvalues.
        emit_body(&emitter, flow);
    }
}
