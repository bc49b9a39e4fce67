//! index out of range
[1, 2, 3][3];
//! index out of range
[1, 2, 3][-1];
//! index out of range
const a = [1];
a[-1] = 0;
//! index out of range
const a = [1];
a[2] = 0;
//! index out of range
const a = [1, 2];
a.shift();
a[-1];
//! index out of range
const a = [1, 2];
a.pop();
const [x, y] = a;
//! the array is empty
[].pop() + 1;
//! the array is empty
Math.max(...[]);
//! this element has never been assigned
new Array(2)[1];
//! an array cannot have this length
new Array(-1).fill(0);
//! assigning `length` can only shorten an array
[1].length = 2;
//! `find` found nothing: use `findIndex` where there may be none
[1].find((n) => n > 1) + 1;
//! index out of range
const a = [1], b = [0];
[, , b[a.push(5, 6) - 3]] = a;
//! index out of range
const a = [1, 2];
a.forEach(() => a.pop());
//! this is null
[[1], null].flat();
//! this is null
[1].flatMap(() => null);
//! index out of range
const words = new Int32Array(1), plain = [];
const same = (value) => value;
same(plain).push(1);
same(words)[1] = 1;
//! this is undefined
new Uint8Array(1)[0] = undefined;
//! this is undefined
[2, undefined].sort((a, b) => (a ?? 0) - (b ?? 0));
//! this is undefined
Math.max(...[undefined]);
//! a key must be an integer
new Set([undefined]);
