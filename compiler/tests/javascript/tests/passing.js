import { afterEach, beforeEach, describe, it, test } from "node:test";
import assert from "node:assert/strict";
import loose, { notDeepEqual } from "node:assert";

class Stack {
  #pops = 0;
  items = [];
  pop() {
    if (this.items.length === 0) throw new RangeError("the stack is empty");
    this.#pops++;
    return this.items.pop();
  }
  get top() { return this.items.length > 0 ? this.items.at(-1) : this.pop(); }
}

describe("a stack", () => {
  let stack;
  it("pops", (t) => assert.equal(stack.pop(), 2));
  beforeEach(() => { stack = new Stack(); });
  describe("when emptied", () => {
    beforeEach(() => { stack.items.length = 1; });
    afterEach(() => assert.deepEqual(stack, new Stack()));
    it("throws, and stops there", () => {
      let turns = 0;
      assert.throws(() => [1, 2, 3].forEach(() => { stack.pop(); turns++; }), RangeError);
      assert.throws(() => { turns += stack.top; });
      assert.equal(turns, 1);
    });
  });
  beforeEach(() => { stack.items.push(1, 2); });
});

for (const n of [1, 2]) test(`case ${n}`, () => assert(n < 3, `${n} is too large`));

test("comparisons", () => {
  const list = (value, next = null) => ({ value, next });
  assert.deepEqual(list(1, list(2)), list(1, list(2)));
  assert.notDeepEqual(list(1, list(2)), list(1));
  assert.deepEqual(new Map([[1, [true]], [2, []]]), new Map([[2, []], [1, [true]]]));
  assert.notDeepEqual(new Set([1]), new Set([2]));
  notDeepEqual([1, true], [1, false]);
  loose.deepEqual([1, null], [1, undefined]);
  assert.notEqual(null, undefined);
  assert.equal([list(1)].find((node) => node.value > 1), undefined);
  assert.doesNotThrow(() => assert.ok([]));
});

test.skip("later", () => assert.fail());
