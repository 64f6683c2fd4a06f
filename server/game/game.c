#include "game/game.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file_entry.h"
#include "base/text.h"
#include "game/file.h"
#include "game/image.h"
#include "game/settings_file.h"

// A game outlives its rooms, and their scripts choose what to look for.
enum { MOST_CACHED_FILES = 10000 };

struct tw_game {
    atomic_int references;
    tw_settings settings;
    char *folder;
    pthread_mutex_t lock; // guards `files`
    json_t *files;
};

static tw_game *new_game(void) {
    tw_game *game = tw_alloc(sizeof *game);
    game->references = 1;
    game->files = json_object();
    pthread_mutex_init(&game->lock, NULL);
    return game;
}

tw_game *tw_game_retain(tw_game *game) {
    game->references++;
    return game;
}

void tw_game_release(tw_game *game) {
    if (game && --game->references == 0) {
        tw_settings_free(&game->settings);
        pthread_mutex_destroy(&game->lock);
        json_decref(game->files);
        free(game->folder);
        free(game);
    }
}

static bool is_inside(const char *folder, const char *path) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

// NULL if the file cannot be had.
static json_t *read_entry(const tw_game *game, const char *path, tw_error *error) {
    char *joined = tw_format("%s/%s", game->folder, path);
    char *real = realpath(joined, NULL);
    tw_buffer bytes = {0};
    json_t *entry = NULL;
    if (!real) {
        tw_error_set(error, "%s: %s", joined, strerror(errno));
    } else if (!is_inside(game->folder, real)) {
        tw_error_set(error, "%s: is a link that leads out of the game's folder", joined);
    } else if (tw_read_file(real, &bytes, error)) {
        entry = tw_is_image_path(path) ? tw_image_entry(&bytes)
                                       : tw_file_entry_new(bytes.data, bytes.length);
    }
    tw_buffer_free(&bytes);
    free(real);
    free(joined);
    return entry;
}

// Each caller gets a copy: jansson reads a reference count without synchronizing, so no two threads
// may hold the same value.
json_t *tw_game_fetch(void *context, const char *path) {
    tw_game *game = context;
    if (!game->folder || !tw_is_game_path(path)) {
        return json_null();
    }
    pthread_mutex_lock(&game->lock);
    json_t *entry = json_deep_copy(json_object_get(game->files, path));
    if (!entry) {
        tw_error unused;
        errno = 0;
        entry = read_entry(game, path, &unused);
        // The machine's bad moment must not hide the file from every later room.
        bool may_pass =
            !entry && (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == EIO);
        entry = entry ? entry : json_null();
        if (!may_pass && json_object_size(game->files) < MOST_CACHED_FILES) {
            json_object_set_new(game->files, path, json_deep_copy(entry));
        }
    }
    pthread_mutex_unlock(&game->lock);
    return entry;
}

json_t *tw_game_fetched_paths(tw_game *game) {
    json_t *paths = json_array();
    pthread_mutex_lock(&game->lock);
    for (void *at = json_object_iter(game->files); at;
         at = json_object_iter_next(game->files, at)) {
        json_array_append_new(paths, json_string(json_object_iter_key(at)));
    }
    pthread_mutex_unlock(&game->lock);
    return paths;
}

static bool read_script(tw_game *game, const json_t *path, tw_error *error) {
    json_t *entry = read_entry(game, json_string_value(path), error);
    return entry && json_object_set_new(game->files, json_string_value(path), entry) == 0;
}

static bool read_scripts(tw_game *game, tw_error *error) {
    size_t index;
    const char *name;
    json_t *path;
    json_array_foreach (game->settings.scripts, index, path) {
        if (!read_script(game, path, error)) {
            return false;
        }
    }
    json_object_foreach (game->settings.bots, name, path) {
        if (!read_script(game, path, error)) {
            return false;
        }
    }
    return true;
}

// A folder's or a file's name may be any bytes.
static bool load_settings(tw_game *game, const char *path, const char *name, const char *script,
                          const char *tick, tw_error *error) {
    tw_buffer valid_name = {0};
    tw_utf8_repair(&valid_name, name, strlen(name));
    bool read = tw_settings_load(path, *name ? tw_buffer_text(&valid_name) : "game", script, tick,
                                 &game->settings, error);
    tw_buffer_free(&valid_name);
    return read;
}

static bool open_folder(tw_game *game, const char *tick, tw_error *error) {
    const char *script =
        !tw_folder_has(game->folder, "main.lua") && tw_folder_has(game->folder, "main.bas")
            ? "main.bas"
            : "main.lua";
    bool has_settings = tw_folder_has(game->folder, "game.json");
    if (!has_settings && !tw_folder_has(game->folder, script)) {
        return tw_fail(error, "%s: not a game: it has no game.json, main.lua or main.bas",
                       game->folder);
    }
    char *path = tw_format("%s/game.json", game->folder);
    bool opened = load_settings(game, has_settings ? path : NULL, strrchr(game->folder, '/') + 1,
                                script, tick, error);
    free(path);
    return opened;
}

// Cuts the file's name off the game's folder, which holds the file's whole path.
static bool open_file(tw_game *game, const char *path, const char *tick, tw_error *error) {
    char *slash = strrchr(game->folder, '/');
    char *file = tw_copy_text(slash + 1);
    slash[slash == game->folder] = '\0';
    bool opened;
    if (strcmp(file, "game.json") == 0) {
        opened = open_folder(game, tick, error);
    } else if (!tw_text_ends_with(file, ".lua") && !tw_text_ends_with(file, ".bas")) {
        opened = tw_fail(error, "%s: not a game: give a folder, or a .lua or .bas file", path);
    } else if (!tw_is_game_path(file)) {
        opened = tw_fail(error, "%s: a script's name must be UTF-8", path);
    } else {
        char *name = tw_format("%.*s", (int)(strlen(file) - strlen(".lua")), file);
        opened = load_settings(game, NULL, name, file, tick, error);
        free(name);
    }
    free(file);
    return opened;
}

tw_game *tw_game_open(const char *path, const char *tick, tw_error *error) {
    tw_game *game = new_game();
    game->folder = realpath(path, NULL);
    struct stat status;
    bool opened;
    if (!game->folder || stat(game->folder, &status) != 0) {
        opened = tw_fail(error, "%s: %s", path, strerror(errno));
    } else {
        opened = S_ISDIR(status.st_mode) ? open_folder(game, tick, error)
                                         : open_file(game, path, tick, error);
    }
    if (!opened || !read_scripts(game, error)) {
        tw_game_release(game);
        return NULL;
    }
    return game;
}

tw_game *tw_game_from_settings(json_t *settings, tw_error *error) {
    tw_game *game = new_game();
    if (!tw_settings_read(settings, "game", "main.lua", &game->settings, error)) {
        tw_game_release(game);
        return NULL;
    }
    return game;
}

const tw_settings *tw_game_settings(const tw_game *game) {
    return &game->settings;
}

const char *tw_game_folder(const tw_game *game) {
    return game->folder;
}
