#include "suites.h"

#include <lauxlib.h>
#include <lualib.h>
#include <math.h>
#include <stdlib.h>

#include "state/json_writer.h"
#include "state/snapshot.h"

enum { PAIRS = 1000, FLOATS = 40000, SEEDS = 4 };

// Gives a function that edits a table at random, as a game's tick would, and then some.
static const char editor[] =
    "math.randomseed(...)\n"
    "local keys = { 'a', 'b', 'c', '[]', '', '0', '1', 1, 2, 3, 7, -1, '\\xff', '\\xfe', 'é\"' }\n"
    "local scalars = { true, false, 0, 1, 1.0, -0.0, 0.0, 0.5, '', 'x', 'y\\n', 0 / 0, print }\n"
    "local function any(list) return list[math.random(#list)] end\n"
    "local function value(depth)\n"
    "  local kind = depth > 3 and 1 or math.random(4)\n"
    "  if kind <= 2 then return any(scalars) end\n"
    "  local made = {}\n"
    "  for i = 1, math.random(0, 5) do made[kind == 3 and i or any(keys)] = value(depth + 1) end\n"
    "  return made\n"
    "end\n"
    "local function edit(t, depth)\n"
    "  for _ = 1, math.random(0, 3) do\n"
    "    local key = #t > 0 and math.random(4) > 1 and math.random(#t) or any(keys)\n"
    "    local action = math.random(8)\n"
    "    if action <= 4 and type(t[key]) == 'table' then edit(t[key], depth + 1)\n"
    "    elseif action == 5 and #t > 0 then table.remove(t, math.random(#t))\n"
    "    elseif action == 6 and #t > 0 then table.insert(t, math.random(#t), value(depth))\n"
    "    elseif action == 7 then t[key] = nil\n"
    "    else t[key] = value(depth) end\n"
    "  end\n"
    "end\n"
    "return edit\n";

static unsigned by_keys(const void *table) {
    (void)table;
    return TW_TABLE_BY_KEYS;
}

static void capture(tw_snapshot *snapshot, lua_State *L, int precision) {
    tw_capture_options options = {.kind_of = by_keys, .precision = precision};
    ck_assert(tw_snapshot_capture(snapshot, L, -1, &options));
}

static json_t *parse(tw_buffer *text) {
    json_error_t error;
    json_t *value = json_loadb(text->data, text->length, JSON_REJECT_DUPLICATES, &error);
    if (!value) {
        ck_abort_msg("%s in %s", error.text, tw_buffer_text(text));
    }
    text->length = 0;
    return value;
}

// What a client does, written from proto/protocol.md. Takes over `target`, which may be NULL.
static json_t *apply_patch(json_t *target, json_t *patch) {
    json_t *length = json_is_array(target) ? json_object_get(patch, "[]") : NULL;
    if (!json_is_object(patch) || (!length && !json_is_object(target))) {
        json_decref(target);
        if (!json_is_object(patch)) {
            return json_deep_copy(patch);
        }
        target = json_object();
    }
    while (length && json_array_size(target) != (size_t)json_integer_value(length)) {
        if (json_array_size(target) < (size_t)json_integer_value(length)) {
            json_array_append(target, json_false());
        } else {
            json_array_remove(target, json_array_size(target) - 1);
        }
    }
    const char *key;
    json_t *change;
    json_object_foreach (patch, key, change) {
        if (length && strcmp(key, "[]") != 0) {
            size_t index = strtoul(key, NULL, 10);
            ck_assert(!json_is_null(change) && index < json_array_size(target));
            json_array_set_new(target, index,
                               apply_patch(json_incref(json_array_get(target, index)), change));
        } else if (!length && json_is_null(change)) {
            json_object_del(target, key);
        } else if (!length) {
            json_object_set_new(target, key,
                                apply_patch(json_incref(json_object_get(target, key)), change));
        }
    }
    return target;
}

// As text with sorted keys, which tells 1 from 1.0 and 0.0 from -0.0.
static bool is_same(const json_t *a, const json_t *b) {
    char *texts[] = {json_dumps(a, JSON_SORT_KEYS), json_dumps(b, JSON_SORT_KEYS)};
    bool same = strcmp(texts[0], texts[1]) == 0;
    free(texts[0]);
    free(texts[1]);
    return same;
}

static tw_patch_result check_patch(const tw_snapshot *before, const tw_snapshot *after) {
    tw_buffer text = {0};
    tw_snapshot_write(before, &text);
    json_t *copy = parse(&text);
    tw_snapshot_write(after, &text);
    json_t *wanted = parse(&text);
    tw_patch_result result = tw_snapshot_write_patch(before, after, &text);
    ck_assert_int_eq(result == TW_PATCH_EMPTY, is_same(copy, wanted));
    if (result == TW_PATCH_WRITTEN) {
        json_t *patch = parse(&text);
        copy = apply_patch(copy, patch);
        ck_assert(is_same(copy, wanted));
        json_decref(patch);
    }
    ck_assert_uint_eq(text.length, 0);
    json_decref(copy);
    json_decref(wanted);
    tw_buffer_free(&text);
    return result;
}

START_TEST(a_patch_turns_the_old_state_into_the_new) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    ck_assert_int_eq(luaL_loadstring(L, editor), LUA_OK);
    lua_pushinteger(L, _i);
    lua_call(L, 1, 1);
    lua_newtable(L);
    tw_snapshot snapshots[2] = {{0}};
    tw_snapshot_clear(&snapshots[1]);
    int seen[TW_PATCH_IMPOSSIBLE + 1] = {0};
    for (int i = 0; i < PAIRS; i++) {
        lua_pushvalue(L, 1);
        lua_pushvalue(L, 2);
        lua_pushinteger(L, 0);
        lua_call(L, 2, 0);
        capture(&snapshots[i % 2], L, -1);
        seen[check_patch(&snapshots[!(i % 2)], &snapshots[i % 2])]++;
    }
    ck_assert_int_gt(seen[TW_PATCH_WRITTEN], PAIRS / 4);
    ck_assert_int_gt(seen[TW_PATCH_EMPTY], 0);
    ck_assert_int_lt(seen[TW_PATCH_IMPOSSIBLE], PAIRS / 20);
    tw_snapshot_free(&snapshots[0]);
    tw_snapshot_free(&snapshots[1]);
    lua_close(L);
}
END_TEST

START_TEST(integers_and_rounded_floats_have_the_digits_that_the_c_library_gives) {
    static const double halves[] = {0x1.fffffffffffffp-2, 0.5, 1.5, 2.5, 0x1.fffffffffffffp51};
    lua_State *L = luaL_newstate();
    tw_snapshot snapshot = {0};
    tw_buffer text = {0};
    uint64_t seed = 1;
    for (int i = 0; i < FLOATS; i++) {
        uint64_t bits = tw_test_random(&seed);
        int64_t whole = i == 0 ? INT64_MIN : (int64_t)bits >> i % 64;
        double number = i < 10 ? halves[i / 2] * (i % 2 ? -1 : 1) : (double)(whole >> 12) / 4;
        char wanted[64];
        snprintf(wanted, sizeof wanted, "%lld %lld", (long long)whole, llround(number));
        text.length = 0;
        tw_json_write_integer(&text, whole);
        tw_buffer_add_char(&text, ' ');
        lua_pushnumber(L, number);
        tw_snapshot_capture(&snapshot, L, -1, &(tw_capture_options){.precision = 0});
        lua_pop(L, 1);
        tw_snapshot_write(&snapshot, &text);
        if (strcmp(tw_buffer_text(&text), wanted) != 0) {
            ck_abort_msg("%s was written as %s", wanted, text.data);
        }
    }
    tw_snapshot_free(&snapshot);
    tw_buffer_free(&text);
    lua_close(L);
}
END_TEST

static tw_snapshot snapshot_of(const char *expression, int precision) {
    lua_State *L = luaL_newstate();
    ck_assert(!luaL_dostring(L, lua_pushfstring(L, "return %s", expression)));
    tw_snapshot snapshot = {0};
    capture(&snapshot, L, precision);
    lua_close(L);
    return snapshot;
}

static const struct {
    const char *before;
    const char *after;
    int precision;
    const char *patch; // "" for none, NULL for impossible
} patches[] = {
    {"{{hp=1},{hp=1},{hp=1}}", "{{hp=1},{hp=1},{hp=5}}", -1, "{\"[]\":3,\"2\":{\"hp\":5}}"},
    {"{a={1,2,3},b=1}", "{a={1,2}}", -1, "{\"a\":{\"[]\":2},\"b\":null}"},
    {"{at={1,2}}", "{at={3,4}}", -1, "{\"at\":[3,4]}"},
    {"{a={1}}", "{a={}}", -1, "{\"a\":{}}"},
    {"{a={1}}", "{a={['[]']=0}}", -1, NULL},
    {"{x=0.501}", "{x=0.499}", 2, ""},
    {"{x=0}", "{x=1/3,y=-0.001,z=1e300}", 2, "{\"x\":0.33,\"y\":0,\"z\":1e+300}"},
};

START_TEST(patches_are_small) {
    tw_snapshot before = snapshot_of(patches[_i].before, patches[_i].precision);
    tw_snapshot after = snapshot_of(patches[_i].after, patches[_i].precision);
    tw_buffer text = {0};
    bool is_possible = tw_snapshot_write_patch(&before, &after, &text) != TW_PATCH_IMPOSSIBLE;
    ck_assert_pstr_eq(is_possible ? tw_buffer_text(&text) : NULL, patches[_i].patch);
    tw_buffer_free(&text);
    tw_snapshot_free(&before);
    tw_snapshot_free(&after);
}
END_TEST

static uint64_t hash_of(const char *expression) {
    tw_snapshot snapshot = snapshot_of(expression, -1);
    uint64_t hash = tw_snapshot_hash(&snapshot, 1);
    tw_snapshot_free(&snapshot);
    return hash;
}

START_TEST(the_hash_tells_values_apart_and_ignores_their_history) {
    static const char *const different[] = {
        "{}",        "{0}",       "{0.0}",     "{-0.0}",    "{'0'}",      "{false}",     "{{}}",
        "{'a','b'}", "{'ab',''}", "{'\\xff'}", "{'\\xfe'}", "{[5]=true}", "{['5']=true}"};
    for (size_t i = 0; i < sizeof different / sizeof *different; i++) {
        for (size_t j = 0; j < i; j++) {
            ck_assert_uint_ne(hash_of(different[i]), hash_of(different[j]));
        }
    }
    ck_assert_uint_eq(hash_of("{a=1,b={7,8},c=3}"), hash_of("{c=3,b={[2]=8,[1]=7},a=1,d=nil}"));
}
END_TEST

static int count_digits(const char *text) {
    text += strspn(text, "-0.");
    int count = 0;
    for (int at = 0, digits = 0; text[at] && text[at] != 'e'; at++) {
        digits += text[at] != '.';
        count = text[at] > '0' ? digits : count;
    }
    return count;
}

static void check_float(double value, tw_buffer *text) {
    text->length = 0;
    tw_json_write_float(text, value);
    json_t *read = json_loads(tw_buffer_text(text), JSON_DECODE_ANY, NULL);
    double back = json_real_value(read);
    char shorter[32] = "nan";
    if (count_digits(text->data) > 1) {
        snprintf(shorter, sizeof shorter, "%.*e", count_digits(text->data) - 2, value);
    }
    if (!json_is_real(read) || back != value || signbit(back) != signbit(value) ||
        strtod(shorter, NULL) == value) {
        ck_abort_msg("%a was written as %s", value, text->data);
    }
    json_decref(read);
}

START_TEST(floats_read_back_to_the_same_bits_in_the_fewest_digits) {
    static const double edges[] = {0.0,  -0.0,   5e-324, 0x1.fffffffffffffp1023, 0x1p-1022,
                                   1e15, 0x1p53, 1e23,   -0x1.4f8b588e368f2p-17, 1e-5};
    tw_buffer text = {0};
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) {
        check_float(edges[i], &text);
    }
    uint64_t seed = 1;
    for (int i = 0; i < FLOATS; i++) {
        uint64_t bits = tw_test_random(&seed);
        double value;
        memcpy(&value, &bits, sizeof value);
        check_float(i % 2 && isfinite(value) ? value : (double)(bits >> 30) / 1000, &text);
        check_float(-(double)(bits >> (18 + i % 46)) / 10000, &text);
    }
    tw_buffer_free(&text);
}
END_TEST

void tw_add_suites(SRunner *runner) {
    TCase *tests = tw_add_case(runner, "state");
    tcase_add_loop_test(tests, a_patch_turns_the_old_state_into_the_new, 0, SEEDS);
    tcase_add_test(tests, integers_and_rounded_floats_have_the_digits_that_the_c_library_gives);
    tcase_add_loop_test(tests, patches_are_small, 0, sizeof patches / sizeof *patches);
    tcase_add_test(tests, the_hash_tells_values_apart_and_ignores_their_history);
    tcase_add_test(tests, floats_read_back_to_the_same_bits_in_the_fewest_digits);
}
