#include "base/step.h"

#include <string.h>

#include "base/text.h"

enum { THOUSANDTHS = 1000, LONGEST_SECONDS = 3600 };

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

// Reads a decimal number in thousandths, and returns what follows it.
static const char *read_thousandths(const char *text, int64_t *value) {
    *value = 0;
    for (int digits = 0; is_digit(*text) && digits < 9; digits++) {
        *value = *value * 10 + (int64_t)(*text++ - '0') * THOUSANDTHS;
    }
    if (*text == '.') {
        text++;
        for (int64_t weight = THOUSANDTHS / 10; is_digit(*text) && weight > 0; weight /= 10) {
            *value += (*text++ - '0') * weight;
        }
    }
    return text;
}

static bool is_unit(const char *text, const char *unit) {
    text += strspn(text, " ");
    while (*unit && tw_ascii_lower(*text) == *unit) {
        text++;
        unit++;
    }
    return !*unit && !text[strspn(text, " ")];
}

tw_step tw_step_of(int64_t units_per_tick, int64_t units_per_second) {
    // Half the range, so that a time plus a wait cannot overflow.
    int64_t by_units = INT64_MAX / 2 / units_per_tick - 1;
    int64_t by_json = (int64_t)1 << 52;
    return (tw_step){units_per_tick, units_per_second, by_units < by_json ? by_units : by_json};
}

bool tw_step_parse(const char *text, tw_step *step, tw_error *error) {
    int64_t value;
    const char *unit = read_thousandths(text + strspn(text, " "), &value);
    int64_t numerator = value;
    int64_t denominator = THOUSANDTHS;
    if (is_unit(unit, "hz")) {
        numerator = THOUSANDTHS;
        denominator = value;
    } else if (is_unit(unit, "ms")) {
        denominator *= 1000;
    } else if (!is_unit(unit, "s")) {
        return tw_fail(error,
                       "\"%s\" is not a rate such as \"60hz\" or a length such as \"16ms\" "
                       "(with at most three decimals)",
                       text);
    }
    if (value == 0 || numerator * 1000 < denominator || numerator > LONGEST_SECONDS * denominator) {
        return tw_fail(error, "\"%s\" is out of range: a step is from 1 ms to an hour", text);
    }
    int64_t common = greatest_common_divisor(numerator, denominator);
    numerator /= common;
    denominator /= common;
    int64_t scale = 1000 / greatest_common_divisor(denominator, 1000);
    *step = tw_step_of(numerator * scale, denominator * scale);
    return true;
}

double tw_step_seconds(tw_step step, int64_t tick) {
    return (double)(tick * step.units_per_tick) / (double)step.units_per_second;
}

int64_t tw_step_milliseconds(tw_step step, int64_t tick) {
    return tick * step.units_per_tick / (step.units_per_second / 1000);
}

int64_t tw_step_tick_at(tw_step step, double seconds) {
    if (!(seconds < tw_step_seconds(step, step.last_tick))) {
        return step.last_tick;
    }
    // The estimate can be off by a rounding error, so start below it.
    int64_t tick = seconds > 0 ? (int64_t)(seconds / tw_step_seconds(step, 1)) - 2 : 0;
    while (tick < 0 || tw_step_seconds(step, tick) < seconds) {
        tick++;
    }
    return tick;
}
