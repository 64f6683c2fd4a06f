#include "tools/explore.h"

#include "tools/monkey.h"
#include "tools/shrink.h"

typedef struct {
    const tw_batch *batch;
    tw_finding *finding;
} expedition;

static void idle_until(tw_trial *trial, int64_t tick) {
    while (tw_trial_goes_on(trial) && tw_trial_tick(trial) < tick) {
        tw_trial_advance(trial, tick, NULL);
    }
}

static void play_at_random(tw_trial *trial, const tw_batch *batch, int64_t seed,
                           tw_inputs *played) {
    int64_t last = tw_step_tick_at(tw_driver_settings(trial->driver)->step, batch->seconds);
    tw_monkey *monkey = tw_monkey_new(trial->driver, (uint64_t)seed);
    tw_records records = {0};
    for (size_t i = 0; i < batch->bot_count; i++) {
        tw_records_add(&records, TW_RECORD_BOT, json_pack("{s:s}", "name", batch->bots[i]));
    }
    for (int64_t tick = 1; tick <= last; tick += tw_monkey_pause(monkey)) {
        idle_until(trial, tick - 1);
        if (!tw_trial_goes_on(trial)) {
            break;
        }
        tw_monkey_act(monkey, &records);
        for (size_t i = 0; i < records.count; i++) {
            json_incref(records.items[i].fields);
            tw_inputs_add(played, (tw_input_line){.tick = tick, .record = records.items[i]});
        }
        tw_trial_advance(trial, tick, &records);
        tw_records_clear(&records);
    }
    idle_until(trial, last);
    tw_trial_close(trial, TW_END_LIMIT);
    tw_records_free(&records);
    tw_monkey_free(monkey);
}

static bool explore_seed(void *context, int64_t seed, void *result, tw_error *error) {
    const expedition *all = context;
    tw_finding *own = result;
    tw_trial trial;
    bool has_started = tw_batch_start(all->batch, seed, false, true, &trial, error);
    if (has_started) {
        play_at_random(&trial, all->batch, seed, &own->records);
    }
    tw_bug_move(&own->bug, &trial.bug);
    tw_trial_free(&trial);
    return has_started;
}

static bool keep_lowest(void *context, int64_t seed, void *result) {
    tw_finding *lowest = ((expedition *)context)->finding;
    tw_finding *own = result;
    if (own->bug.kind != TW_BUG_NONE && (lowest->bug.kind == TW_BUG_NONE || seed < lowest->seed)) {
        tw_finding_free(lowest);
        *lowest = *own;
        lowest->seed = seed;
    } else {
        tw_finding_free(own);
    }
    return lowest->bug.kind == TW_BUG_NONE;
}

static bool is_same_bug(const tw_bug *a, const tw_bug *b) {
    return a->kind == b->kind && strcmp(a->place, b->place) == 0;
}

// Stops at the first bug, or after the last tick.
static void play_again(tw_trial *trial, const tw_inputs *played, int64_t last) {
    tw_records records = {0};
    size_t next = 0;
    while (tw_trial_goes_on(trial) && trial->bug.kind == TW_BUG_NONE &&
           tw_trial_tick(trial) < last) {
        int64_t tick = tw_trial_tick(trial) + 1;
        for (; next < played->count && played->items[next].tick == tick; next++) {
            const tw_record *record = &played->items[next].record;
            tw_records_add(&records, record->type, json_incref(record->fields));
        }
        int64_t before_next = next < played->count ? played->items[next].tick - 1 : last;
        tw_trial_advance(trial, before_next < last ? before_next : last, &records);
        tw_records_clear(&records);
    }
    tw_trial_close(trial, TW_END_LIMIT);
    tw_records_free(&records);
}

static bool shows_bug(void *context, const tw_inputs *records, int64_t *last) {
    const expedition *all = context;
    tw_trial trial;
    tw_error unused;
    bool shows = tw_batch_start(all->batch, all->finding->seed, false, true, &trial, &unused);
    if (shows) {
        play_again(&trial, records, *last);
        shows = is_same_bug(&trial.bug, &all->finding->bug);
        *last = shows && trial.bug.tick < *last ? trial.bug.tick : *last;
    }
    tw_trial_free(&trial);
    return shows;
}

static bool shrink_and_record(expedition *all, tw_error *error) {
    tw_finding *finding = all->finding;
    int64_t last = finding->bug.tick;
    for (size_t i = 0; i < finding->records.count; i++) {
        finding->records_at_first += finding->records.items[i].tick <= last;
    }
    // A stall takes seconds to show, and need not show twice.
    bool has_stalled = strcmp(finding->bug.place, tw_end_reason_name(TW_END_STALLED)) == 0;
    if (!has_stalled) {
        tw_shrink(&finding->records, &last, shows_bug, all);
    }
    tw_trial trial;
    bool has_started = tw_batch_start(all->batch, finding->seed, true, true, &trial, error);
    if (has_started) {
        play_again(&trial, &finding->records, last);
        tw_buffer_add(&finding->recording, tw_driver_lines(trial.driver)->data,
                      tw_driver_lines(trial.driver)->length);
    }
    if (has_started && is_same_bug(&trial.bug, &finding->bug)) {
        tw_bug_move(&finding->bug, &trial.bug);
    }
    tw_trial_free(&trial);
    return has_started;
}

bool tw_explore(const tw_batch *batch, tw_finding *finding, tw_error *error) {
    *finding = (tw_finding){0};
    expedition all = {batch, finding};
    tw_batch_job job = {sizeof(tw_finding), explore_seed, keep_lowest, &all};
    return tw_batch_run(batch, &job, error) &&
           (finding->bug.kind == TW_BUG_NONE || shrink_and_record(&all, error));
}

void tw_finding_free(tw_finding *finding) {
    tw_bug_free(&finding->bug);
    tw_inputs_free(&finding->records);
    tw_buffer_free(&finding->recording);
}
