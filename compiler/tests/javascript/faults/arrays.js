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
[].pop();
//! the array is empty
Math.max(...[]);
//! this element has never been assigned
new Array(2)[1];
//! an array cannot have this length
new Array(-1).fill(0);
//! assigning `length` can only shorten an array
[1].length = 2;
//! `find` found nothing: use `findIndex` where there may be none
[1].find((n) => n > 1);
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
