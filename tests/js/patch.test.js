import assert from "node:assert/strict";
import { test } from "node:test";
import { applyPatch } from "../../proto/client/tickwork.js";

// Old, patch, new. As text, since a literal's __proto__ would not be a key.
const CASES = [
  ['{"a":1,"b":2}', '{"a":null,"c":{"d":3}}', '{"b":2,"c":{"d":3}}'],
  ['{"a":1}', '{"a":{"b":1,"c":null}}', '{"a":{"b":1}}'],
  ['{"a":{"b":1}}', '{"a":[null,{"c":1}]}', '{"a":[null,{"c":1}]}'],
  ['[{"hp":9},{"hp":9,"x":1}]', '{"[]":2,"1":{"hp":5}}', '[{"hp":9},{"hp":5,"x":1}]'],
  ["[1,2,3]", '{"[]":1}', "[1]"],
  ["[1,null]", '{"[]":4,"3":"z"}', '[1,null,null,"z"]'],
  ["[1,2]", '{"[]":2,"0":null}', "[null,2]"],
  ["[[1],[2]]", '{"[]":2,"1":{"[]":2,"1":3}}', "[[1],[2,3]]"],
  ["[1,2]", '{"a":1}', '{"a":1}'],
  ["[1,2]", "{}", "{}"],
  ['{"a":1}', '{"[]":2}', '{"a":1,"[]":2}'],
  ["{}", '{"__proto__":{"x":1},"constructor":{"prototype":{"x":1}}}', null],
  ['{"__proto__":{"x":1}}', '{"__proto__":{"y":2}}', '{"__proto__":{"x":1,"y":2}}'],
  ['{"__proto__":{"x":1}}', '{"a":1}', '{"__proto__":{"x":1},"a":1}'],
  ['{"__proto__":{"x":1}}', '{"__proto__":null}', "{}"],
];

for (const [old, patch, expected] of CASES) {
  test(`${old} patched with ${patch}`, () => {
    const value = JSON.parse(old);
    assert.deepEqual(applyPatch(value, JSON.parse(patch)), JSON.parse(expected ?? patch));
    assert.deepEqual(value, JSON.parse(old));
    assert.deepEqual(applyPatch(value, JSON.parse(patch), { inPlace: true }), JSON.parse(expected ?? patch));
    assert.equal({}.x, undefined);
  });
}

test("what a patch leaves alone is shared", () => {
  const old = { still: { x: 1 }, moving: { x: 1 } };
  assert.equal(applyPatch(old, { moving: { x: 2 } }).still, old.still);
});
