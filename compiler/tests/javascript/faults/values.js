//! division by zero
1 % 0;
//! division by zero
(1 / 0) | 0;
//! a negative exponent
2 ** -1;
//! `>>>` gives a number above 2147483647
-1 >>> 0;
//! `x` is used before its declaration
peek();
const x = 1;
function peek() { return x; }
//! `x` is used before its declaration
(() => { x = 2; })();
let x;
//! `f` is used before its declaration
(() => f())();
const f = () => 1;
//! `x` is used before its declaration
switch (1) {
  case 0: let x = 1;
  case 1: x;
}
//! `x` is used before its declaration
for (const x of [1].map(() => x));
//! `x` is still undefined
for (const turn of [0, 1]) {
  let x;
  if (turn === 0) x = 1;
  x + 1;
}
//! `x` is still undefined
x + 1;
var x = 1;
//! `f` ends without returning a value
function f(n) { if (n > 0) return 1; }
f(0) + 1;
//! this is null
let node = { x: 1 };
node = null;
node.x;
//! `inner` ends without returning a value
function inner(n) { if (n > 0) return 1; }
function outer(n) { return inner(n); }
inner(0);
outer(0) + 1;
//! `f` ends without returning a value
function f(n) { if (n > 0) return 1; }
[0].map(f);
//! this is null
let f = () => 1;
f = null;
f();
//! this is undefined
new Map().get(1) * 0;
//! this is null
let count = null;
count++;
//! this is undefined
const point = [{ x: 1 }].find((point) => point.x > 1);
if (!point) point.x;
//! this is undefined
import { abs } from "integer";
abs(undefined);
//! this is undefined
import { map, range } from "list";
map((n) => n > 0 ? n : undefined, range(0, 2));
//! this is not a position
import { range } from "list";
range(0, 2).x;
//! no way from 3,true to undefined
throw new Error(`no way from ${3},${1 < 2} to ` + undefined);
//! RangeError
throw new RangeError();
