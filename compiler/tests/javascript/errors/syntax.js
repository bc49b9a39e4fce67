//! floating-point numbers cannot be used
const half = 0.5;
//! `Infinity` cannot be used
let best = Infinity;
//! this number does not fit in 32 bits
const big = 2147483648;
//! legacy octal numbers cannot be used
const n = 010;
//! `in` cannot be used
for (const key in { a: 1 });
//! regular expressions cannot be used
const digits = /[0-9]/;
//! generators cannot be used
function* count() {}
//! `let` is out of place
let a = 1 let b = 2;
//! the statement ends too soon
import { up }
let x
//! this bracket is never closed
function main() {
//! this bracket matches none
f(a[1);
//! this comment is never closed
/* and so on
//! the character '“' has no meaning here
import { up } from “game”;
//! `**` is out of place
-2 ** 2;
//! `const` is out of place
if (true) const x = 1;
//! a field gets its value with `:`
let x = 1, point = { x = 2 };
//! holes in an array literal cannot be used
[1, , 2];
//! rest parameters cannot be used
function sum(...all) {}
//! this `++` is not on its operand's line
let x = 1;
if (x
++) console.log(x);
//! this `--` is not on its operand's line
let x = 1;
const y = x ? x /*
*/ -- : 0;
//! a comma cannot follow the `...` of a pattern
const [a, ...b,] = [1, 2];
//! a comma cannot follow the `...` of a pattern
const f = ([[...a,]]) => a;
//! `"use strict"` cannot follow defaults or patterns among the parameters
function f(n = 1) { "use strict"; return n; }
//! `"use strict"` cannot follow defaults or patterns among the parameters
const f = ([n]) => { 'use strict'; };
//! a field gets its value with `:`
let length = 1;
Array.from({ length = 2 });
//! only another module's export can be named by a string
const a = 1;
export { "a" as b };
//! `||` is out of place
const n = null ?? 1 || 2;
//! this template is never closed
console.log(`${1} and
//! a line cannot end with `throw`
throw
1;
//! this cannot be assigned
const point = { x: 1 };
point?.x = 2;
