import first, { level, raise } from "./modules/level.js";
import * as all from "./modules/level.js";
import pick from "./modules/pick.js";

// `export default name` exports a value, and every other export is the variable itself.
console.log(level);
raise();
[first, all.default, level, all.level].forEach((n) => console.log(n));
console.log(pick([false, true], 1) ? pick([7]) : 0);
