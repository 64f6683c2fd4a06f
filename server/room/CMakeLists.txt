tw_part(room
  SOURCES
    bots.c
    colliders.c
    collisions.c
    controls.c
    display.c
    files.c
    hash.c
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
  PUBLIC tw_base tw_state
  PRIVATE tw_lua PkgConfig::sleef)
