tw_part(room
  SOURCES
    basic_errors.c
    basic_host.c
    basic_script.c
    bots.c
    colliders.c
    collisions.c
    controls.c
    display.c
    files.c
    hash.c
    invariants.c
    outputs.c
    overlap.c
    player_api.c
    record.c
    room.c
    room_api.c
    scopes.c
    scripts.c
    seats.c
    source.c
    tick.c
    view.c
    workers.c
  PUBLIC tw_base tw_state
  PRIVATE tw_basic tw_lua PkgConfig::sleef)
