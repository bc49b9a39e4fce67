//! this division could give a fraction
const middle = (1 + 4) / 2;
//! this division could give a fraction
Math.floor(7 / 2 * 2);
//! `/=` could give a fraction
let n = 6;
n /= 2;
//! this root could be a fraction
const side = Math.sqrt(10);
//! `Math.random` cannot be used
Math.random();
//! `Math.log` cannot be used
Math.log(8);
//! `Math.abs` can only be called
[1].map(Math.abs);
//! `sort` cannot take these arguments
[10, 9].sort();
//! arrays have no `join` here
[1].join();
//! arrays have no `lenght` here
[1].lenght;
//! `...` cannot be used in this call
const f = (a) => a;
f(...[1]);
//! this is `[number]`, but what `has` takes is `number`
new Set([1]).has([1]);
//! sets have no `length` here
new Set([1]).length;
//! typed arrays have no `push` here
new Uint8Array(2).push(1);
//! this cannot be assigned
new Int32Array(2).length = 1;
//! an iterator must be used at once
const keys = new Map().keys();
//! this goes through different kinds of collection in different calls
const count = (items) => [...items].length;
count([1]) + count(new Set([1]));
//! this is a `Uint8Array` in only some calls, so nothing can be stored in it
const reset = (items) => { items[0] = 256; };
reset([1]);
reset(new Uint8Array(1));
