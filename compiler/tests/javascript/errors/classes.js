//! inheritance cannot be used
class Animal { legs = 4; }
class Dog extends Animal { count() { return this.legs; } }
new Dog().count();
//! setters cannot be used
class Box { #n = 0; get n() { return this.#n; } set n(n) { this.#n = n; } }
new Box().n = 1;
//! class expressions cannot be used
const Point = class {};
//! a class is not a value
class Point {}
Point();
//! only a class can follow `new`
function Point() {}
new Point();
//! `Point` is used before its declaration
new Point();
class Point {}
//! `Point` has no static member `zreo`
class Point { static zero = 0; }
Point.zreo;
//! `this` outside a method cannot be used
class Point { static zero = 0; static origin() { return this.zero; } }
//! unknown private member `#x`
class Point { #x = 1; }
new Point().#x;
//! `x` is declared twice
class Point { x = 1; x() {} }
//! a constructor cannot return a value
class Point { constructor() { return { x: 1 }; } }
//! `size` is a method or a getter, and cannot be assigned
class Queue { get size() { return 0; } }
new Queue().size = 1;
//! the method `next` uses `this`, so it cannot be taken from its object
class Counter { n = 0; next() { return this.n++; } }
[1].map(new Counter().next);
//! an instance of a class cannot be spread
class Point { x = 1; }
({ ...new Point() });
//! `size` is a getter in only some of the objects that meet this one
class Queue { get size() { return 0; } }
[new Queue(), { size: 1 }].map((queue) => queue.size);
