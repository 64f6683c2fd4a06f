// A hosted room, or one of many sleeping tasks, has dropped out of the processor's caches when its
// time comes, and running it follows chains of pointers with a wait for memory at each. Here those
// waits overlap.
#include "base/prefetch.h"
#include "lua/sandbox/memory.h"
#include "state/lua_layout.h"

void tw_sandbox_warm(const tw_sandbox *sandbox) {
    enum { MOST_REFERENCES = 64, BYTES_WORTH_AN_INSTRUCTION = 256 };
    const tw_lua_thread *main = tw_lua_insides(sandbox->main);
    tw_touch(sandbox, offsetof(tw_sandbox, pool.free_blocks));
    tw_touch(sandbox->domains.next, sizeof(tw_link));
    tw_touch(lua_getextraspace(sandbox->main), sandbox->main_bytes);
    tw_touch(main->stack, LUA_MINSTACK * sizeof *main->stack);
    tw_prefetch(main->first_call.next, sizeof main->first_call);
    const tw_lua_table *registry = lua_topointer(sandbox->main, LUA_REGISTRYINDEX);
    size_t references = tw_lua_array_size(registry);
    tw_touch(registry->array,
             (references < MOST_REFERENCES ? references : MOST_REFERENCES) * sizeof(tw_lua_value));
    size_t pooled = tw_pool_bytes(&sandbox->pool);
    if ((int64_t)(pooled / BYTES_WORTH_AN_INSTRUCTION) <= sandbox->spent &&
        sandbox->walked_bytes < pooled / 2) {
        tw_pool_warm(&sandbox->pool);
    }
}

void tw_sandbox_prefetch(lua_State *L, int stage) {
    const tw_lua_thread *thread = tw_lua_insides(L);
    if (stage == 0) {
        tw_prefetch(tw_thread_header(L), sizeof(tw_header) + LUA_EXTRASPACE + sizeof *thread);
        return;
    }
    if (stage == 1) {
        enum { SLOTS_NEAR_THE_TOP = 10 };
        tw_prefetch(thread->top - 1, 2 * sizeof *thread->top);
        tw_prefetch(thread->stack, SLOTS_NEAR_THE_TOP * sizeof *thread->top);
    }
    const tw_lua_call *call = thread->call;
    for (int depth = 1; depth < stage && call->previous; depth++) {
        if (depth == stage - 1) {
            tw_prefetch(call->function->as.pointer, sizeof(tw_lua_c_closure));
        }
        call = call->previous;
    }
    tw_prefetch(call, sizeof *call);
}
