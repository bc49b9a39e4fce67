//! the method `get` uses `this`, so it cannot be taken from its object
const { get } = { n: 1, get() { return this.n; } };
//! the method `get` uses `this`, so it cannot be taken from its object
const a = { x: 1, get() { return this.x; } };
const b = { x: 2, get: null };
b.get = (a.get ||= null);
//! the method `get` uses `this`, so it cannot be taken from its object
const make = (n) => ({ n, get() { return [0].map(() => this.n); } });
const take = (object) => object.get;
take({ get: 1 });
take(make(1))();
//! the method `length` uses `this`, so it cannot be taken from its object
const take = (object) => object.length;
take({ n: 1, length() { return this.n; } })();
//! the method `get` uses `this`, so this object cannot be spread
const copy = (object) => ({ ...object, n: 2 });
copy({ n: 1, get() { return this.n; } }).get();
//! the field `n` is frozen, and cannot be assigned
Object.freeze({ n: 1 }).n = 2;
//! the field `n` is frozen, and cannot be assigned
const bump = (object) => object.n++;
[{ n: 1 }, Object.freeze({ n: 1 })].forEach(bump);
//! the method `get` uses `this`, so it cannot be taken from its object
const a = { x: 1, get() { return this.x; } };
(a.get ||= null)();
