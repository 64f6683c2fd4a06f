tw_part(game
  SOURCES file.c game.c schema.c settings.c
  PUBLIC tw_base
  PRIVATE Threads::Threads)
