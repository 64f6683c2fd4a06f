#include "room/scripts.h"

#include <lauxlib.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "room/basic_script.h"
#include "room/bots.h"
#include "room/outputs.h"
#include "room/room_api.h"
#include "room/seats.h"
#include "room/source.h"
#include "room/workers.h"

enum { OVERRUNS_TO_DISABLE = 3 };

// Random numbers belong to a name and a seat, not to a version: a reload must not deal them again.
typedef struct {
    tw_link link;
    char *path;
    int seat;
    tw_random *random;
} stream;

static tw_random *stream_of(tw_room *room, const char *path, int seat) {
    TW_LIST_EACH (link, &room->streams) {
        stream *known = TW_ITEM(link, stream, link);
        if (known->seat == seat && strcmp(known->path, path) == 0) {
            return known->random;
        }
    }
    stream *made = tw_alloc(sizeof *made);
    made->path = tw_copy_text(path);
    made->seat = seat;
    made->random = tw_random_new(room->config.seed, path, seat);
    tw_list_append(&room->streams, &made->link);
    return made->random;
}

static tw_script *add_version(tw_room *room, const char *path, tw_player *bot_of, int64_t rank) {
    tw_script *script = tw_alloc(sizeof *script);
    *script = (tw_script){.room = room,
                          .path = tw_copy_text(path),
                          .rank = rank,
                          .invariants = LUA_NOREF,
                          .top_level = LUA_NOREF,
                          .player = bot_of,
                          .view = LUA_NOREF};
    tw_list_append(bot_of ? &room->bots : &room->scripts, &script->link);
    script->owner = tw_owner_new(room->scheduler, script, rank);
    return script;
}

static void give_globals(tw_script *script) {
    tw_room *room = script->room;
    int seat = script->player ? script->player->seat : 0;
    script->random = stream_of(room, script->path, seat);
    script->domain = tw_domain_new(room->sandbox, script->random);
    tw_room_api_open(script);
}

tw_script *tw_script_new(tw_room *room, const char *path, tw_player *bot_of) {
    return add_version(room, path, bot_of, ++room->last_rank);
}

void tw_script_free(tw_script *script) {
    tw_workers_free(script);
    tw_owner_free(script->owner);
    if (script->basic) {
        tw_basic_remove_sprites(script);
        tw_basic_script_free(script->basic);
    }
    if (script->domain) {
        tw_domain_free(script->domain);
    }
    luaL_unref(script->room->L, LUA_REGISTRYINDEX, script->top_level);
    luaL_unref(script->room->L, LUA_REGISTRYINDEX, script->invariants);
    luaL_unref(script->room->L, LUA_REGISTRYINDEX, script->view);
    tw_list_remove(&script->link);
    free(script->path);
    free(script);
}

bool tw_script_compile(tw_script *script, tw_error *error) {
    give_globals(script);
    if (!tw_source_load(script, error)) {
        return false;
    }
    script->top_level = luaL_ref(script->room->L, LUA_REGISTRYINDEX);
    return true;
}

tw_outcome tw_script_run_top_level(tw_script *script) {
    tw_room *room = script->room;
    tw_push_ref(room->L, script->top_level);
    luaL_unref(room->L, LUA_REGISTRYINDEX, script->top_level);
    script->top_level = LUA_NOREF;
    return tw_scheduler_start(room->scheduler, script->owner, 0);
}

tw_script *tw_script_running(const tw_room *room) {
    return tw_scheduler_running_script(room->scheduler);
}

tw_script *tw_script_find(const tw_room *room, const char *path) {
    TW_LIST_EACH (link, &room->scripts) {
        tw_script *script = TW_ITEM(link, tw_script, link);
        if (strcmp(script->path, path) == 0) {
            return script;
        }
    }
    return NULL;
}

json_t *tw_room_scripts(const tw_room *room) {
    json_t *paths = json_array();
    TW_LIST_EACH (link, &room->scripts) {
        json_array_append_new(paths, json_string(TW_ITEM(link, tw_script, link)->path));
    }
    return paths;
}

static void apply_pause(tw_script *script) {
    tw_owner_set_paused(script->owner, script->is_paused || script->is_benched ||
                                           script->overruns >= OVERRUNS_TO_DISABLE);
}

static void bench(tw_script *script) {
    tw_room *room = script->room;
    script->overruns = script->last_overrun == room->tick - 1 ? script->overruns + 1 : 1;
    script->last_overrun = room->tick;
    if (script->overruns >= OVERRUNS_TO_DISABLE) {
        tw_room_notice(room,
                       "%s overran its instructions in %d ticks in a row, and stays paused until "
                       "it is reloaded",
                       script->path, OVERRUNS_TO_DISABLE);
    } else {
        script->is_benched = true;
        room->has_benched = true;
    }
    apply_pause(script);
}

static void bring_back(tw_link *scripts) {
    TW_LIST_EACH (link, scripts) {
        tw_script *script = TW_ITEM(link, tw_script, link);
        script->is_benched = false;
        apply_pause(script);
    }
}

void tw_scripts_refill(tw_room *room) {
    tw_sandbox_refill(room->sandbox);
    if (room->has_benched) {
        room->has_benched = false;
        bring_back(&room->scripts);
        bring_back(&room->bots);
        bring_back(&room->workers);
    }
}

static tw_outcome run_task(void *context, lua_State *thread) {
    tw_script *script = context;
    if (script->room->is_probing) {
        return tw_domain_run(script->domain, thread);
    }
    if (script->player) {
        tw_bot_refresh_view(script);
    } else {
        script->room->game_turns++;
    }
    tw_outcome outcome = tw_domain_run(script->domain, thread);
    if (outcome == TW_OUTCOME_OVERRAN) {
        bench(script);
    }
    return outcome;
}

static void log_fault(void *context) {
    tw_script *script = context;
    lua_State *L = script->room->L;
    int failure = lua_gettop(L);
    if (script->basic) {
        tw_basic_translate_failure(script);
    }
    for (int slot = 1; slot <= TW_FAILURE_TRACEBACK; slot++) {
        lua_rawgeti(L, failure, slot);
    }
    tw_output fault = {.kind = TW_OUTPUT_FAULT, .script = script->path};
    fault.text = lua_tolstring(L, failure + TW_FAILURE_TEXT, &fault.text_length);
    fault.file = luaL_optstring(L, failure + TW_FAILURE_FILE, script->path);
    fault.line = (int)lua_tointeger(L, failure + TW_FAILURE_LINE);
    fault.traceback = luaL_optstring(L, failure + TW_FAILURE_TRACEBACK, "");
    tw_room_output(script->room, fault);
    lua_settop(L, failure);
}

static bool is_aborted(lua_State *L) {
    const tw_room *room = tw_sandbox_context(L);
    return tw_sandbox_aborted(room->sandbox) != TW_ABORT_NONE;
}

const tw_runner tw_script_runner = {.new_thread = tw_sandbox_new_task_thread,
                                    .can_reuse = tw_sandbox_can_reuse,
                                    .is_aborted = is_aborted,
                                    .run = run_task,
                                    .fault = log_fault};

void tw_script_fault(tw_script *script, const char *text) {
    lua_State *L = script->room->L;
    lua_newtable(L);
    lua_pushstring(L, text);
    lua_rawseti(L, -2, TW_FAILURE_TEXT);
    tw_scheduler_fault(script->room->scheduler, script);
}

// A version that does not compile is a fault, and is freed.
static bool compile_or_drop(tw_script *script) {
    tw_error error;
    if (tw_script_compile(script, &error)) {
        return true;
    }
    tw_script_fault(script, error.message);
    tw_script_free(script);
    return false;
}

static void dispatch_to(const tw_script *script, const char *name, int count) {
    tw_bus_dispatch(script->room->game_buses.built_in,
                    (tw_event){.name = name, .count = count, .rank = script->rank});
}

void tw_script_start(tw_script *script) {
    tw_room *room = script->room;
    if (!compile_or_drop(script)) {
        return;
    }
    tw_script_run_top_level(script);
    tw_scheduler_run_ready(room->scheduler);
    dispatch_to(script, "start", 0);
    lua_pushnumber(room->L, 0);
    dispatch_to(script, "frame", 1);
}

static void report_dropped(void *context, lua_State *thread) {
    tw_script *script = context;
    if (script->basic && script->basic->has_ended) {
        return;
    }
    tw_buffer place = {0};
    tw_sandbox_where(thread, &place);
    if (script->basic) {
        tw_basic_translate_place(script, &place);
    }
    tw_room_notice(script->room, "reloading %s dropped a task that was waiting at %s", script->path,
                   tw_buffer_text(&place));
    tw_buffer_free(&place);
}

// The old version stays whole until the new one has reached its first wait.
static void reload(tw_script *old) {
    tw_room *room = old->room;
    tw_script *script = add_version(room, old->path, NULL, old->rank);
    tw_list_remove(&script->link);
    tw_list_insert_after(&old->link, &script->link);
    if (!compile_or_drop(script)) {
        return;
    }
    tw_outcome outcome = tw_script_run_top_level(script);
    if (outcome == TW_OUTCOME_FAILED || outcome == TW_OUTCOME_OVERRAN) {
        tw_script_free(script);
        return;
    }
    script->is_paused = old->is_paused;
    tw_owner_each_waiting(old->owner, report_dropped, old);
    tw_script_free(old);
    tw_scheduler_run_ready(room->scheduler);
    dispatch_to(script, "reload", 0);
    apply_pause(script);
}

void tw_scripts_control(tw_room *room, const tw_record *record) {
    if (record->type < TW_RECORD_LOAD || record->type > TW_RECORD_RELOAD) {
        return;
    }
    const char *path = tw_record_text(record, "script");
    tw_script *script = tw_script_find(room, path);
    if ((script != NULL) == (record->type == TW_RECORD_LOAD)) {
        tw_room_notice(room, "cannot %s %s: it is %s loaded", tw_record_type_name(record->type),
                       path, script ? "already" : "not");
        return;
    }
    if (record->type == TW_RECORD_LOAD || record->type == TW_RECORD_RELOAD) {
        json_object_update(room->files, json_object_get(record->fields, "files"));
    }
    if (!script) {
        tw_script_start(tw_script_new(room, path, NULL));
        tw_scheduler_run_posted(room->scheduler);
    } else if (record->type == TW_RECORD_RELOAD) {
        reload(script);
    } else if (record->type == TW_RECORD_UNLOAD) {
        tw_script_free(script);
    } else {
        script->is_paused = record->type == TW_RECORD_PAUSE;
        apply_pause(script);
    }
}

static void free_list(tw_link *scripts) {
    for (tw_link *link = scripts->next; link != scripts;) {
        tw_script *script = TW_ITEM(link, tw_script, link);
        link = link->next;
        tw_basic_script_free(script->basic);
        free(script->path);
        free(script);
    }
}

void tw_scripts_free(tw_room *room) {
    free_list(&room->scripts);
    free_list(&room->bots);
    free_list(&room->workers);
    for (tw_link *link = room->streams.next; link != &room->streams;) {
        stream *known = TW_ITEM(link, stream, link);
        link = link->next;
        tw_random_free(known->random);
        free(known->path);
        free(known);
    }
}
