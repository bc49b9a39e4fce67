const Direction = Object.freeze({ UP: 0, RIGHT: 1 });
const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);
const hero = { name: 7, x: 1, y: 2, heading: Direction.RIGHT };
console.log(distance(hero, { y: 10, x: 20 }));

const alias = hero;
alias.x++;
const moved = { ...hero, y: 9 };
hero.x = 30;
const { x, y: row } = moved;
console.log(x * 100 + row + hero.x * 1000);

const advance = (state) => ({ ...state, turn: state.turn + 1 });
console.log(advance(advance({ turn: 0, lives: 3 })).turn);

function area({ size: { width, height } }) {
  return width * height;
}
console.log(area({ size: { width: 3, height: 4 }, default: 1 }));

function insert(node, key) {
  if (node === null) return { key, left: null, right: null };
  if (key < node.key) node.left = insert(node.left, key);
  else node.right = insert(node.right, key);
  return node;
}
function walk(node, visit) {
  if (!node) return;
  walk(node.left, visit);
  visit(node.key, node);
  walk(node.right, visit);
}
let root = null;
for (const key of [5, 2, 8, 1, 9]) root = insert(root, key);
walk(root, (key) => console.log(key));
console.log((root.right.left || root.left).key);

const either = (a, b) => a || b;
console.log(either(0, 3) + either(null, root).key);

function makeStack() {
  return {
    items: [],
    length: 0,
    push(item) {
      this.items.push(item);
      this.length++;
      return this;
    },
    pop() {
      this.length--;
      return this.items.pop();
    },
    total() {
      return this.items.reduce((sum, item) => sum + item * this.length, 0);
    },
  };
}
function drain(stack) {
  while (stack.length > 1) console.log(stack.pop());
}
const [stack, spare] = [makeStack(), makeStack()];
stack.push(1).push(2).push(3);
spare.push(50);
console.log(stack.total() + spare.total());
drain(stack);
