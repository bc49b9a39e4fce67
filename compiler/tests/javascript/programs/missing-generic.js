// One function tests both numbers and objects, so missing objects have the encoding of numbers.
const orElse = (value, other) => value ?? other;
const last = (items) => items.length > 0 ? items[items.length - 1] : null;
const not = (value) => !value;
console.log(orElse(last([]), 3), orElse(last([0]), 3), orElse(last([{ x: 1 }]), { x: 2 }).x, orElse(last([]), [4])[0]);
console.log(not(last([])), not(last([0])), not(last([2])), not(last([{}])), not(last([[]].slice(1))));
let callback = null;
console.log(callback?.() ?? 5, last([[1]].slice(1)) === null, last([[1]].slice(1)) === undefined);
callback = () => 6;
console.log(callback?.() ?? 5);
