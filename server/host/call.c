#include "host/call.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "host/audience.h"
#include "host/match_state.h"
#include "state/json_writer.h"

tw_call *tw_call_new(void (*perform)(tw_match *match, tw_call *call)) {
    tw_call *call = tw_alloc(sizeof *call);
    call->perform = perform;
    call->on_answer = tw_call_free;
    return call;
}

void tw_call_free(void *context) {
    tw_call *call = context;
    tw_game_release(call->game);
    json_decref(call->body);
    tw_buffer_free(&call->answer);
    free(call);
}

void tw_call_fail(tw_call *call, int status, const char *text) {
    call->status = status;
    call->answer.length = 0;
    tw_buffer_add_text(&call->answer, text);
}

static void receive(void *context) {
    tw_call *call = context;
    tw_list_append(&call->match->calls, &call->link);
    tw_match_wake(call->match);
}

void tw_call_send(tw_call *call, tw_match *match) {
    call->match = match;
    tw_mailbox_post(&match->worker->mailbox, receive, call);
}

static void send_to_front(tw_match *match, tw_call *call) {
    tw_list_remove(&call->link);
    json_decref(call->record);
    call->record = NULL;
    tw_mailbox_post(&match->host->front, call->on_answer, call);
}

void tw_call_perform_next(tw_match *match) {
    tw_call *call = TW_ITEM(match->calls.next, tw_call, link);
    tw_list_remove(&call->link);
    call->perform(match, call);
    tw_list_append(&match->answers, &call->link);
    if (match->phase == TW_MATCH_GONE) {
        tw_call_fail_all(match, match->failure_status, match->failure);
    }
}

static void write_summary(const tw_match *match, const tw_call *call, tw_buffer *out) {
    tw_buffer_printf(out, "{\"room\":\"%s\",\"game\":", match->plan.code);
    tw_json_write_text(out, match->settings->name);
    tw_buffer_add_text(out, ",\"tick\":");
    tw_json_write_integer(out, tw_room_tick(match->room));
    tw_buffer_printf(out, ",\"paused\":%s,\"time_scale\":", match->is_paused ? "true" : "false");
    tw_json_write_float(out, match->pace.scale);
    if (call->awaited_batch > match->batches_run) {
        tw_buffer_add_text(out, ",\"queued\":true");
    }
    if (tw_match_has_ended(match)) {
        tw_audience_write_ending(match, out);
    }
    tw_buffer_add(out, call->answer.data, call->answer.length);
    tw_buffer_add_char(out, '}');
}

// Nobody is kept waiting for a tick that is far off.
static bool must_wait(const tw_match *match, const tw_call *call) {
    bool is_tick_near = !match->is_paused && tw_pace_tick_ns(&match->pace) <= 2e9;
    return !tw_match_has_ended(match) &&
           ((call->awaits_steps && tw_match_is_stepping(match)) ||
            (call->awaited_batch > match->batches_run && match->queue.count > 0 && is_tick_near));
}

void tw_call_send_answers(tw_match *match) {
    for (tw_link *link = match->answers.next; link != &match->answers;) {
        tw_call *call = TW_ITEM(link, tw_call, link);
        link = link->next;
        if (call->status == 0 && must_wait(match, call)) {
            continue;
        }
        if (call->status == 0) {
            tw_buffer summary = {0};
            write_summary(match, call, &summary);
            tw_buffer_free(&call->answer);
            call->answer = summary;
            call->status = 200;
        }
        send_to_front(match, call);
    }
}

static void fail_each(tw_match *match, tw_link *calls, int status, const char *text) {
    while (!tw_list_is_empty(calls)) {
        tw_call *call = TW_ITEM(calls->next, tw_call, link);
        if (call->status == 0) {
            tw_call_fail(call, status, text);
        }
        send_to_front(match, call);
    }
}

void tw_call_fail_performed(tw_match *match, int status, const char *text) {
    fail_each(match, &match->answers, status, text);
}

void tw_call_fail_all(tw_match *match, int status, const char *text) {
    fail_each(match, &match->answers, status, text);
    fail_each(match, &match->calls, status, text);
}

void tw_call_refuse_record(tw_match *match, const json_t *record, const char *text) {
    TW_LIST_EACH (link, &match->answers) {
        tw_call *call = TW_ITEM(link, tw_call, link);
        if (record && call->record == record) {
            tw_call_fail(call, 409, text);
        }
    }
}
