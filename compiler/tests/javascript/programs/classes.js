class Vector {
  static ZERO = new Vector(0, 0);
  static made = 0;
  static #secret = 7;
  constructor(x, y = x + 1) {
    this.x = x;
    this.y = y;
  }
  add(other) { return new Vector(this.x + other.x, this.y + other.y) }
  scale(factor = 2) { return new Vector(this.x * factor, this.y * factor) }
  get length() { return Math.abs(this.x) + Math.abs(this.y) }
  static of([x, y]) { Vector.made++; return new Vector(x, y) }
  static get secret() { return Vector.#secret }
}
const sum = Vector.of([1, 2]).add(new Vector(3)).add(Vector.ZERO);
console.log(sum.x, sum.y, sum.length, sum.scale().y, sum.scale(5).x, Vector.made, Vector.secret);
const { length } = sum;
const lengthOf = (thing) => thing.length;
console.log(length, lengthOf(sum));

// One class serves numbers and objects, and its methods have the names of an array's.
class Stack {
  #items = []
  pushes = 0
  push(item) { this.pushes++; this.#items.push(item); return this }
  pop() { return this.#items.pop() }
  peek() { if (this.size > 0) return this.#items.at(-1) }
  get size() { return this.#items.length }
  delete() { this.#items.length = 0 }
}
const [numbers, points] = [new Stack(), new Stack()];
const fill = (stack, item) => stack.push(item).push(item);
fill(numbers, 4);
fill(points, sum);
console.log(numbers.pop(), numbers.peek(), numbers.pop(), numbers.pop(), numbers.peek(), numbers.pushes);
console.log(points.pop()?.x, points.size);
points.delete();
console.log(points.pop()?.x ?? -1, points.peek() === undefined);

// The fields are initialised in order, before the parameters' defaults.
const seen = (n) => { console.log(n); return n; };
class Grid {
  first = seen(1);
  second = this.first + seen(2);
  unset;
  bump = () => ++this.first;
  constructor(width = seen(3)) {
    this.width = width;
    this.cells = new Array(this.width * 2).fill(0);
    if (width > 5) return;
    this.reset();
  }
  reset() { this.late = 9; [this.low, this.high] = [1, 2]; }
}
for (const grid of [new Grid(), new Grid(6)]) {
  console.log(grid.bump(), grid.second, grid.cells.length, grid.unset, grid.late, grid.high);
}

// Classes with the same members can be mixed.
class Left { steps = 1; move(x) { return x - this.steps++; } get sign() { return -1; } }
class Right { steps = 2; move(x) { return x + this.steps; } get sign() { return 1; } }
console.log([new Left(), new Right(), new Left()].reduce((x, mover) => mover.move(x) * mover.sign, 10));

function counters(start) {
  class Counter {
    count = start;
    next() { return this.count++ + start; }
    get doubled() { return this.count * 2; }
  }
  return new Counter();
}
const [low, high] = [counters(1), counters(100)];
console.log(low.next(), high.next(), low.next(), high.doubled);

class Node {
  next = null;
  constructor(value) { this.value = value; }
  append(value) { if (this.next) this.next.append(value); else this.next = new Node(value); }
  total() { return this.value + (this.next?.total() ?? 0); }
}
const list = new Node(1);
[2, 3].forEach((n) => list.append(n));
console.log(list.total());
