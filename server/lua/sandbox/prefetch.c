// Among many sleeping tasks, the one that wakes has dropped out of the processor's caches, and
// resuming it follows a chain of pointers with a wait for memory at each.
#include "base/prefetch.h"
#include "lua/sandbox/memory.h"
#include "state/lua_layout.h"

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
