export { bump } from "./tools.js";
const base = 40;
export { base as BASE };
console.log(2000);
