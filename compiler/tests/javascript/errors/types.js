//! this is `number`, but what it is compared with is `boolean`
true === 1;
//! this is `Array<any>`, which cannot be a condition
if ([]) console.log(1);
//! this is `{ x: number }`, which cannot be compared
({ x: 1 }).x === { x: 1 };
//! this is `{ x: number }`, which cannot be compared
[{ x: 1 }].includes({ x: 1 });
//! this is `boolean`, but the other operand, which may be the result too, is `number`
const either = 0 || true;
//! this is `undefined`, which is not a number
function nothing() {}
nothing() + 1;
//! `{ x: number }` has no field `y`
const points = [{ x: 1 }, { x: 1, y: 2 }];
points[0].y;
//! no object has a field `position`
const f = (ghost) => ghost.position;
//! this is `{ x: number }`, but the parameter of `height` is `{ y: any, ... }`
const height = (point) => point.y;
height({ y: 1 }) + height({ x: 1 });
//! this is `{}`, which is not an array
const memo = {};
memo[3] = 1;
//! the elements of this `[number, boolean]` differ in type
[1, true].pop();
//! `f` takes 2 arguments, but gets 1
const f = (a, b) => a;
f(1);
//! this is `(any, any) => any`, but the parameter of `call` is `(number) => any`
const call = (f) => f(1);
call((a, b) => b);
//! this is `boolean`, which cannot be an index
[1, 2][true];
//! this is `[number, number]`, which `main` cannot return
function main() { return [1, 2]; }
//! a parameter of `main` is used as `[any]`
function main(world) { return world[0]; }
//! this is `number | Lisp value`, which is not an array
import { lambdaManPosition } from "game";
const [x, y] = lambdaManPosition(0);
//! this is `[number]`, which Lisp cannot take
import { length } from "list";
length([1]);
//! a position is not a list
import { lambdaManPosition } from "game";
const [x, y] = Array.from(lambdaManPosition(0));
//! this step function returns `number`, not a move
import { makeBot, up } from "game";
makeBot(0, () => up);
//! this may be `number`, but the function's result is `boolean`
function f(n) {
  if (n < 0) return false;
  return n;
}
console.log(f(1));
//! this is `{ x: number, z: number }`, but the parameter of `withX` is `{ x: number, y: number }`
const withX = (point, x) => ({ ...point, x });
withX({ x: 1, y: 2 }, 5);
withX({ x: 1, z: 2 }, 5);
//! this is `(number) => undefined`, but what `filter` takes is `(number, number, Array<number>) => anything but undefined`
[1].filter((n) => { n > 0; });
//! this is `undefined`, but the parameter of `f` is `anything but undefined`
function f(a, b = (console.log(5), a)) {}
const nothing = () => {};
[0].forEach(() => f(nothing()));
//! this is `{ id: number }`, which cannot be a condition
const item = { id: 1 };
if (item) console.log(item.id);
//! this is `undefined`, which cannot be tested
const nothing = () => {};
nothing() === undefined;
//! this may be missing, and is a function in only some calls
const isMissing = (value) => value === undefined;
isMissing(true ? 1 : undefined) && isMissing(true ? () => 1 : undefined);
//! an object that may lack a field cannot be spread
const [options] = [{}, { depth: 1 }].slice(0);
({ depth: 3, ...options }).depth + (options.depth ?? 0);
//! this is of a position in some calls, and of an object in others
import { makePosition } from "geometry";
const column = (point) => point.x;
column(makePosition(1, 2)) + column({ x: 1 });
