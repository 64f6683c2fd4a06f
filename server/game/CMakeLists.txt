tw_part(game
  SOURCES file.c game.c image.c input_check.c schema.c settings.c settings_file.c
  PUBLIC tw_base
  PRIVATE Threads::Threads stb)
