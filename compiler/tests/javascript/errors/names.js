//! this program has no `main`
function mian() {}
//! `main` must be a function that never changes
let main = () => 1;
//! unknown name `totl`
let total = 0;
totl++;
//! `x` is used before its declaration
const x = 1;
{ const x = x + 1; }
//! `x` is declared twice
let x = 1;
let x = 2;
//! `x` is declared twice
function f(x) { let x = 2; }
//! `x` is declared twice
{ let x = 1; { var x = 2; } }
//! `limit` is a constant, and cannot be assigned
const limit = 3;
limit++;
//! this `break` has nothing to leave
while (true) [1].forEach(() => { break; });
//! this `continue` has no loop
block: { for (;;) continue block; }
//! `return` is outside any function
return 1;
//! `this` outside a method cannot be used
function Point(x) { this.x = x; }
//! unknown module `./missing.js`
import { f } from "./missing.js";
//! unknown module `gane`
import { up } from "gane";
//! the module does not export `cell_at`
import { cell_at } from "game";
//! import cycle: `./main.js` imports itself
import "./main.js";
//! `count` is imported, and cannot be assigned
import { count } from "./tools.js";
count = 1;
//! `level` is used before its declaration
export default level;
const level = 1;
//! `level` is used before its declaration
export default level;
let level = 1;
