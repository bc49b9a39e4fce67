// An argument that is `undefined` selects the default.
function nothing() {}
function last(u = console.log(5)) { return 1; }
function first(u = console.log(6), n) { return n; }
console.log(last(nothing()) + last() + first(nothing(), 2));
Array.from({ length: 2 }, (u = console.log(7)) => 0);

// Once a pattern has skipped past the end, it takes no more elements.
const items = [1], rests = [[1]];
function grow() { items.push(5, 6, 7); return 0; }
[, , ...rests[grow()]] = items;
console.log(rests[0].length);
[, , , , ...rests[grow()]] = items;
console.log(rests[0].length);

console.log(Array.from({ length: -2 }, () => 1).length);

// Neither of these strings is a directive.
function plain(n = 8) { ("use strict"); "use strict"; return n; }
console.log(plain());
