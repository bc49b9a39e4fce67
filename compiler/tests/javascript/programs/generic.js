// Functions stay generic, though some object has a field that is named like a member of arrays.
function makeStack() {
  const items = [];
  return { length: 7, push(item) { items.push(item); }, pop() { return items.pop(); } };
}
const size = (array) => array.length;
const top = (array) => array.pop();
const drain = (stack) => stack.pop() + stack.length;

console.log(size([1]) + size([true, false]));
console.log(top([1]) + top([{ x: 2 }]).x);
const stack = makeStack();
stack.push(5);
console.log(drain(stack));
