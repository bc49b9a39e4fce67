'use strict'
import {
  twice
}
from './modules/tools.js'

let a = 1
let b = a
  + 2
const f = function (n) { return n }
const g = (n) => {
  return n
}
function h(n)
{
  if (n > 0)
    console.log(n)
  else
    return
  console.log(-n)
}
a
++b
a++
b--
do a++
while (a < 5)
do { a += 2 } while (a < 9)
h(a)
h(0)
const c = f
  (4)
const items = [1, 2]
  .map(twice)
;[a, b] = [b, a]
const chosen = a > b
  ? { x: 1 }
  : { x: 2 }
for (let i = 0; i < 3; i++)
  switch (i) {
    case 0: continue
    case 1: break
    default: console.log(g(c) + items[1] + chosen.x)
  }
console.log(a * 100 + b) /* a comment
with a line break */ console.log(1)

// A bracket or a sign starts a new statement where it cannot continue the last one.
import * as
tools
from
'./modules/tools.js'
(console.log(tools.twice(8)))
export { a }
[a].forEach((n) => console.log(n))
let first, second
[first, second] = [3, 4]
first++
(console.log(first + second))
second = first++
- 1
console.log(second)
const from = (n) => {
  console.log(n)
}
[5].forEach(from)
const point = { x: 6 }
from(point.x)
outer: do {
  break outer
  (console.log(0))
} while (true)
(console.log(7))
