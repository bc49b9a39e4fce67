//! What `print` makes of arrays, cells and their parts.

use super::debug;
use crate::faults::assert_holds;
use crate::support::{Finished, Scratch};

fn session(name: &str, text: &str, commands: &str) -> Finished {
    debug(
        Scratch::new().write(name, text),
        &format!("{name} 2 -O0"),
        commands,
    )
}

#[test]
fn a_javascript_array_shows_its_elements() {
    let text = "\
function main(n) {
  const xs = [7, 1, n];
  xs.shift();
  xs.push(9);
  const grid = [[], xs];
  const holes = new Array(2);
  holes[1] = 5;
  const p = { x: 3 };
  p.x += 1;
  debugger;
  return grid[1][0] + holes[1] + p.x;
}";
    let commands = "c;p xs;p xs[0];p xs[n];p xs.length;p grid;p grid[1][2];p holes;p p;\
                    p xs[3];p n[0];p holes[0];p p.y;p ys[0]";
    let run = session("a.js", text, commands);
    let shown = [
        "\nxs = [1, 2, 9]\n",
        "xs[0] = 1\n",
        "xs[n] = 9\n",
        "xs.length = 3\n",
        "\ngrid = [[], [1, 2, 9]]\n",
        "grid[1][2] = 9\n",
        "\nholes = [<empty>, 5]\n",
        "\np = { x: 4 }\n",
    ];
    assert_holds(&run.stdout, &shown);
    let refused = [
        "no index 3 among 3 elements",
        "2 is not an array",
        "never been assigned",
        "is not known to have a field `y`",
        "no variable `ys`",
    ];
    assert_holds(&run.failure(1), &refused);
}

#[test]
fn a_lisp_array_may_be_long_or_hold_itself() {
    let text = "\
(import array)
(define (main n)
  (define long (build-array 300 (lambda (i) (* n i))))
  (define huge (make-array 70000 1))
  (define ring (make-array 1 0))
  (array-set! huge 69999 8)
  (array-set! ring 0 ring)
  (breakpoint)
  (list long huge ring))";
    let commands = "b 9 if long[1] = 2;c;p long;p long[299];p huge[69999];p huge[65536];p ring;c";
    let shown = [
        "\nlong = [0, 2, 4, ",
        "398, ... (cut short)\n",
        "long[299] = 598\n",
        "huge[69999] = 8\n",
        "huge[65536] = 1\n",
        "\nring = [[[[[[",
        "Breakpoint 1\n",
    ];
    assert_holds(&session("a.lm", text, commands).success(), &shown);
}
