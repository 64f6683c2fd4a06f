#include "rig.h"

#include "base/alloc.h"

// `keys` is in canonical order.
#define KEYS                                                                                       \
    "local keys = {false, true, -math.huge, -2^64, math.mininteger, -1, -0.5, 0, 0.5}\n"           \
    "local function add(...) for _, key in ipairs {...} do keys[#keys + 1] = key end end\n"        \
    "add(1, 2, 2.5, 3, 4, 5, 6, 7, 8, 1 << 53, (1 << 53) + 1, math.maxinteger, 2^63, math.huge)\n" \
    "add('', '\\0', '\\0a', '10', '9', 'B', 'a', ('a'):rep(50), ('a'):rep(51), 'b', '\\200')\n"    \
    "add(math.abs, math.sin, wait, handle, pairs, require)\n"                                      \
    "for i = 0, 5 do\n"                                                                            \
    "  add({}, function() return i end, coroutine.create(next), handle(i), "                       \
    "coroutine.wrap(next))\n"                                                                      \
    "end\n"

START_TEST(every_kind_of_key_has_its_place) {
    rig_check(KEYS "local t = {}\n"
                   "for i = #keys, 1, -1 do t[keys[i]] = i end\n"
                   "local count = 0\n"
                   "for key, i in pairs(t) do count = count + 1 assert(i == count, i) end\n"
                   "assert(count == #keys and next(t, 2.0) == 2.5 and pairs(t) == next)\n"
                   "assert(not pcall(next, t, 0/0))");
}
END_TEST

START_TEST(next_agrees_with_a_model_under_random_changes) {
    rig *r = rig_new(RIG_MEMORY, INT64_MAX);
    lua_gc(r->L, LUA_GCINC, 100, 400, 8);
    rig_eval(r, KEYS "for round = 1, 600 do\n"
                     "  local t, low, high = {}, 1, #keys\n"
                     "  if round % 3 == 0 then low, high = 10, 18 t = {1, 2, 3} end\n"
                     "  for _ = 1, 200 do\n"
                     "    local key, action = keys[math.random(low, high)], math.random(7)\n"
                     "    if action == 1 then t[key] = round\n"
                     "    elseif action == 2 then rawset(t, key, false)\n"
                     "    elseif action == 3 then t[key] = nil\n"
                     "    elseif action == 4 then\n"
                     "      if #t < 8 then table.insert(t, 1) end\n"
                     "      local fleeting = round % 2 == 0 and {} or 'k' .. math.random(1e9)\n"
                     "      if low == 1 then t[fleeting] = 1 next(t) t[fleeting] = nil end\n"
                     "    else\n"
                     "      local at = math.random(low - 1, high)\n"
                     "      local found = next(t, keys[at])\n"
                     "      repeat at = at + 1 until at > #keys or t[keys[at]] ~= nil\n"
                     "      assert(found == keys[at], at)\n"
                     "    end\n"
                     "  end\n"
                     "end");
    rig_free(r);
}
END_TEST

START_TEST(small_tables_have_the_same_order_every_time) {
    rig_check(KEYS "for _ = 1, 2000 do\n"
                   "  local t, size = {}, 0\n"
                   "  for i = 1, #keys do\n"
                   "    if math.random(15) == 1 then t[keys[i]], size = size + 1, size + 1 end\n"
                   "  end\n"
                   "  for _ = 1, 5 do\n"
                   "    local count = 0\n"
                   "    for _, place in pairs(t) do count = count + 1 assert(place == count) end\n"
                   "    assert(count == size)\n"
                   "  end\n"
                   "end");
}
END_TEST

// A step remembers in which slot it found its key, and these move every key to another.
START_TEST(a_walk_finds_its_keys_after_the_table_is_rebuilt) {
    rig *r = rig_new(RIG_MEMORY, INT64_MAX);
    lua_gc(r->L, LUA_GCINC, 100, 400, 8);
    rig_eval(r, "for _, size in ipairs {20, 300} do\n"
                "  local t, keys = {}, {}\n"
                "  for i = 1, size do\n"
                "    keys[i] = i <= size // 2 and i * 2 or ('k%04d'):format(i)\n"
                "  end\n"
                "  for round = 1, 200 do\n"
                "    for _ = 1, math.random(size) do\n"
                "      local i = math.random(size)\n"
                "      t[keys[i]] = math.random(5) > round % 5 and {i} or nil\n"
                "    end\n"
                "    local at = 0\n"
                "    for key, value in pairs(t) do\n"
                "      repeat at = at + 1 until t[keys[at]]\n"
                "      assert(key == keys[at] and value[1] == at)\n"
                "      if math.random(20) == 1 then t[keys[math.random(size)]] = nil end\n"
                "    end\n"
                "    for i = at + 1, size do assert(not t[keys[i]]) end\n"
                "  end\n"
                "end");
    rig_free(r);
}
END_TEST

// With 100,000 keys, a loop that is quadratic does not end within the suite's time limit.
static const char *const loops[] = {
    "for k in pairs(t) do t[k] = nil count = count + 1 end",
    "for k, v in pairs(t) do rawset(t, k, nil) rawset(t, k, v) count = count + 1 end",
    "while next(t) do t[next(t)] = nil count = count + 1 end",
    "local u = {} for k in pairs(t) do u[k] = 1 if next(u) then count = count + 1 end end",
    "local u = {} for i = 1, N do u[i] = 1 end\n"
    "while next(u) do u[next(u)] = nil count = count + 1 end",
    "for i = 1, N do t[next(t)] = nil t[math.random()] = 1 next(t, next(t)) count = i end",
    "local a, b = next(t), next(t, 0.5)\n"
    "while a do a, b = next(t, a), next(t, b) count = count + 1 end",
};

START_TEST(next_loops_are_not_quadratic) {
    tw_buffer source = {0};
    tw_buffer_printf(&source,
                     "local N, t, count = 100000, {}, 0 for _ = 1, N do t[math.random()] = 1 end\n"
                     "%s assert(count == N)",
                     loops[_i]);
    rig_check(tw_buffer_text(&source));
    tw_buffer_free(&source);
}
END_TEST

void add_order_tests(SRunner *runner) {
    TCase *tests = tw_add_case(runner, "order");
    tcase_add_test(tests, every_kind_of_key_has_its_place);
    tcase_add_test(tests, next_agrees_with_a_model_under_random_changes);
    tcase_add_test(tests, small_tables_have_the_same_order_every_time);
    tcase_add_test(tests, a_walk_finds_its_keys_after_the_table_is_rebuilt);
    tcase_add_loop_test(tests, next_loops_are_not_quadratic, 0, TW_COUNT(loops));
}
