tw_part(sim SOURCES timer_heap.c PUBLIC tw_base lua_static)
