file(GLOB sources CONFIGURE_DEPENDS api/*.c sandbox/*.c)
tw_part(lua
  SOURCES ${sources}
  PUBLIC tw_sim tw_state
  PRIVATE PkgConfig::crypto PkgConfig::sleef)

# See sandbox/wraps.c. Lua's archive comes later on the command line than this library, so one
# symbol is asked for in advance, to bring that file in.
foreach(symbol
    lua_createtable lua_getallocf lua_pushcclosure luaC_checkfinalizer luaC_fullgc luaD_call
    luaD_throw luaF_newLclosure luaG_traceexec
    luaH_finishset luaH_getn luaH_new luaH_set luaH_setint luaO_tostring
    luaS_createlngstrobj luaT_gettm pow)
  target_link_options(tw_lua PUBLIC LINKER:--wrap=${symbol})
endforeach()
target_link_options(tw_lua PUBLIC LINKER:--undefined=__wrap_luaH_getn)

option(TICKWORK_EAGER_COLLECTOR "Collect garbage all the time, to show that no result changes" OFF)
if(TICKWORK_EAGER_COLLECTOR)
  set_source_files_properties(sandbox/sandbox.c PROPERTIES COMPILE_DEFINITIONS TW_EAGER_COLLECTOR)
endif()
