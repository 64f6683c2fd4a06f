#include <stdlib.h>

#include "base/alloc.h"
#include "lua/sandbox/budget.h"
#include "lua/sandbox/libraries.h"

tw_domain *tw_domain_new(tw_sandbox *sandbox, tw_random *random) {
    // Inside a task, an error must unwind that task, not the main thread.
    lua_State *L = sandbox->turn ? sandbox->turn->level->thread : sandbox->main;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    tw_push_libraries(L);
    int string_metatable = luaL_ref(L, LUA_REGISTRYINDEX);
    int globals = luaL_ref(L, LUA_REGISTRYINDEX);
    tw_domain *domain = tw_alloc(sizeof *domain);
    *domain = (tw_domain){
        .sandbox = sandbox,
        .random = random,
        .budget = tw_full_budget(sandbox),
        .refills = sandbox->refills,
        .globals = globals,
        .string_metatable = string_metatable,
        .object_numbers = LUA_NOREF,
    };
    tw_list_append(&sandbox->domains, &domain->link);
    return domain;
}

void tw_domain_free(tw_domain *domain) {
    if (!domain) {
        return;
    }
    tw_sandbox *sandbox = domain->sandbox;
    if (lua_checkstack(sandbox->main, 1)) {
        luaL_unref(sandbox->main, LUA_REGISTRYINDEX, domain->globals);
        luaL_unref(sandbox->main, LUA_REGISTRYINDEX, domain->string_metatable);
        luaL_unref(sandbox->main, LUA_REGISTRYINDEX, domain->object_numbers);
    }
    if (sandbox->string_owner == domain) {
        sandbox->string_owner = NULL;
    }
    tw_list_remove(&domain->link);
    free(domain);
}

void tw_domain_push_globals(tw_domain *domain, lua_State *L) {
    lua_rawgeti(L, LUA_REGISTRYINDEX, domain->globals);
}
