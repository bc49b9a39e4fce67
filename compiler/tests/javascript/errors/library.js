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
//! `Set` cannot be used
const seen = new Set();
//! `console.log` cannot take these arguments
console.log(1, 2);
//! `sort` cannot take these arguments
[10, 9].sort();
//! arrays have no `join` here
[1].join();
//! arrays have no `lenght` here
[1].lenght;
//! `...` cannot be used in this call
const f = (a) => a;
f(...[1]);
