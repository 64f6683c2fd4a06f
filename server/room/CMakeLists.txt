tw_part(room
  SOURCES
    basic_errors.c
    basic_host.c
    basic_script.c
    bot_view.c bots.c
    colliders.c
    collisions.c
    controls.c
    display.c
    files.c
    hash.c
    invariants.c
    loading.c
    outputs.c
    overlap.c
    player_api.c
    profile.c
    record.c
    room.c
    room_api.c
    runner.c
    scopes.c
    scripts.c
    seats.c
    source.c
    tick.c
    view.c
    workers.c
  PUBLIC tw_base tw_state
  PRIVATE tw_basic tw_lua PkgConfig::sleef)
