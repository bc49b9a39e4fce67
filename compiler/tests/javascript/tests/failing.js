// The name of each test is the message of its failure.
import test from "node:test";
import assert from "node:assert";

test("got 2, but expected 3", () => assert.strictEqual(1 + 1, 3));
test("got undefined, but expected null", () => assert.strictEqual([1].find((n) => n > 1), null));
test("got true, but expected anything but true", () => assert.notEqual(1 < 2, true));
test("got [{ x: 1 }], but expected [{ x: 1 }, { x: 2 }]", () => assert.deepEqual([{ x: 1 }], [{ x: 1 }, { x: 2 }]));
test("got Map { 1 => Set {} }, but expected Map { 1 => Set { 2, 3 } }", () => {
  assert.deepStrictEqual(new Map([[1, new Set()]]), new Map([[1, new Set([2, 3])]]));
});
for (const n of [1, 2]) test("2 is too large", () => assert.ok(n < 2, `${n} is too large`));
test("expected a true value", () => assert(0));
test("expected an exception", () => assert.throws(() => 1));
test("expected an exception of another class", () => assert.throws(() => { throw new Error(); }, TypeError));
test("not caught", () => { throw new Error("not caught"); });
