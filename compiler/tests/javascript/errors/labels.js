//! strings as data cannot be used
const name = "up";
//! strings as data cannot be used
const key = `${1},${2}`;
//! `%` formats cannot be used
console.log("%d pills", 3);
//! this text has an escape that cannot be used
console.log("\0");
//! this is `[number]`, which cannot be traced
console.log("path", [1]);
//! this is a boolean in only some calls, so it cannot be shown
const show = (value) => console.log(value);
show(1);
show(true);
//! only a new `Error` can be thrown
throw 1;
//! `try` cannot be used
try { console.log(1); } finally { console.log(2); }
//! `node:fs` cannot be used
import fs from "node:fs";
//! `assert.match` cannot be used
import assert from "node:assert";
assert.match(1, 2);
//! `test` cannot take these arguments
import test from "node:test";
test(() => {});
//! these cannot be compared deeply
import assert from "node:assert";
class Point { x = 1; }
assert.deepStrictEqual(new Point(), { x: 1 });
//! these cannot be compared deeply
import assert from "node:assert";
const same = (one, other) => assert.deepEqual(one, other);
same([1], [1]);
