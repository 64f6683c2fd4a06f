// The routes that are about the server as a whole.
#include <stdlib.h>

#include "host/catalog.h"
#include "host/directory.h"
#include "host/lobby.h"
#include "host/message.h"
#include "host/routes.h"

void tw_get_socket(const tw_request *request) {
    tw_lobby_accept(request->host, request->exchange, request->is_admin);
}

void tw_get_health(const tw_request *request) {
    tw_exchange_answer_text(request->exchange, 200, "ok\n");
}

void tw_get_readiness(const tw_request *request) {
    bool is_draining = request->host->is_draining;
    tw_exchange_answer_text(request->exchange, is_draining ? 503 : 200,
                            is_draining ? "draining\n" : "ready\n");
}

void tw_get_metrics(const tw_request *request) {
    tw_buffer text = {0};
    tw_metrics_write(&request->host->metrics, &text);
    tw_exchange_answer(request->exchange, 200, "text/plain; version=0.0.4; charset=utf-8",
                       text.data, text.length);
    tw_buffer_free(&text);
}

void tw_get_games(const tw_request *request) {
    const tw_catalog *catalog = request->host->catalog;
    json_t *games = json_array();
    for (size_t i = 0; i < catalog->count; i++) {
        const tw_settings *settings = tw_game_settings(catalog->entries[i].game);
        json_array_append_new(
            games, json_pack("{ss si sb so? so?}", "name", settings->name, "max_players",
                             settings->max_players, "client_create", settings->client_create,
                             "client_options", json_deep_copy(settings->client_options), "window",
                             json_deep_copy(settings->window)));
    }
    tw_answer_value(request->exchange, json_pack("{so}", "games", games));
}

static bool has_seat(const tw_host *host, const tw_http_request *http) {
    char *game = tw_http_query(http, "game");
    char *options = tw_http_query(http, "options");
    char *spectate = tw_http_query(http, "spectate");
    tw_error ignored;
    int nesting = (int)host->config.limits.nesting;
    tw_join join = {
        .spectates = spectate && strcmp(spectate, "true") == 0,
        .options = options ? tw_message_parse(options, strlen(options), nesting, &ignored) : NULL};
    tw_catalog_entry *entry = tw_catalog_find(host->catalog, game, &ignored);
    bool is_found =
        entry && tw_directory_match(host->directory, tw_game_settings(entry->game), &join);
    json_decref(join.options);
    free(game);
    free(options);
    free(spectate);
    return is_found;
}

void tw_get_vacancy(const tw_request *request) {
    const tw_host *host = request->host;
    tw_error unused;
    bool is_open = !host->is_draining && !host->is_stopping &&
                   host->metrics.clients < host->config.limits.connections;
    tw_answer_value(request->exchange,
                    json_pack("{sb sb sI}", "seat",
                              is_open && has_seat(host, tw_exchange_request(request->exchange)),
                              "room", is_open && tw_directory_takes_rooms(host->directory, &unused),
                              "rooms", (json_int_t)host->metrics.rooms));
}

void tw_post_drain(const tw_request *request) {
    tw_host *host = request->host;
    host->is_draining = true;
    tw_log_say(host->log, TW_LOG_INFO, "draining", NULL, "no new rooms are made");
    tw_answer_value(request->exchange, json_pack("{sb sI}", "draining", true, "rooms",
                                                 (json_int_t)host->metrics.rooms));
}
