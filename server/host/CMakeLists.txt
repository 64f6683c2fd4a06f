tw_part(host
  SOURCES
    admission.c alarm.c archive.c assets.c audience.c call.c catalog.c client.c control.c
    data_folder.c delivery.c directory.c disk.c fork.c history_routes.c host.c invitations.c join.c
    journal.c json_memory.c jwt.c lobby.c log.c mailbox.c match.c message.c metrics.c pace.c pages.c
    rate.c recall.c recovery.c results.c room_routes.c routes.c seating.c secret.c session.c
    theatre.c timeline.c turn.c viewer.c watch.c worker.c
  PUBLIC tw_base tw_game tw_net tw_record tw_room
  PRIVATE tw_state PkgConfig::crypto PkgConfig::xxhash PkgConfig::zlib Threads::Threads m)
tw_embed(tw_host tw_client_files ${PROJECT_SOURCE_DIR}/proto/client)
tw_embed(tw_host tw_viewer_files ${PROJECT_SOURCE_DIR}/proto/viewer)
