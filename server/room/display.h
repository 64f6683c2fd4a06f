// The functions that describe a scene: sprite, remove_sprite, draw_text and play_sound. A scene is
// plain state under the key "display", and clients draw it. Everything here may raise.
#pragma once

#include "room/internal.h"

// Into the table on top of the main stack.
void tw_display_open(tw_room *room);

// Empties the text layer, unless this tick has already done so.
void tw_display_begin_text(tw_room *room, lua_State *L);

// Pushes display.sprites of the table at `index` and returns true, or pushes nothing.
bool tw_display_push_sprites(lua_State *L, int index);

// The size of an image under assets/. False if there is no such image.
bool tw_display_image_size(tw_room *room, const char *image, double *width, double *height);
