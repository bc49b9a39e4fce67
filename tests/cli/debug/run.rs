//! A program apart from any game.

use super::{debug, lines};
use crate::faults::{DEEP, assert_holds};
use crate::support::Scratch;

const LEVELS: [&str; 2] = ["-O0", "-O1"];

const SQUARES: &str = "\
(define calls 0)
(define (square x)
  (set! calls (+ calls 1))
  (* x x))
(define (walk n items)
  (if (= n 0)
      (trace items)
      (let ((rest (walk (- n 1) (cons n items))))
        (trace (square n))
        rest)))
(define (main n)
  (define items (walk n 0))
  (breakpoint)
  (cons calls items))
";

fn session(name: &str, text: &str, arguments: &str, commands: &str) -> String {
    let arguments = format!("{name} {arguments}");
    debug(Scratch::new().write(name, text), &arguments, commands).success()
}

#[test]
fn a_breakpoint_stops_once_for_each_call_inlined_or_not() {
    for level in LEVELS {
        for place in ["square", "3", "a.lm:3", "a.lm:square", "2"] {
            let commands = format!("break {place};continue;bt;c;c;c;p calls;c");
            let text = session("a.lm", SQUARES, &format!("3 {level}"), &commands);
            let wanted = [
                "Breakpoint 1 in square at a.lm:3",
                "#0  square (x = 1) at a.lm:3",
                "#1  walk (n = 1",
                "#3  walk (n = 3",
                "#4  main",
                "trace: 1",
                "square (x = 2)",
                "square (x = 3)",
                "BRK\n#0  main",
                "calls = 3",
                ": (3 1 2 3)",
            ];
            assert_holds(&text, &wanted);
            assert_eq!(text.matches("Breakpoint 1\n").count(), 3, "{text}");
            assert!(!text.contains("top level"), "{text}");
        }
    }
}

#[test]
fn step_enters_calls_and_next_passes_over_them() {
    let stops = |commands| lines(&session("a.lm", SQUARES, "1 -O0", commands));
    assert_eq!(
        stops("b main;c;s;s;s;s;s;s;s;s;s"),
        [12, 6, 8, 6, 7, 8, 9, 3, 4, 9]
    );
    assert_eq!(stops("b main;c;next;next"), [12, 13, 14]);
    assert_eq!(stops("b main;c;step 4"), [12, 7]);
    let optimised = lines(&session("a.lm", SQUARES, "1", "b 3;c;finish;bt"));
    assert_eq!(optimised, [3, 9]);
}

#[test]
fn next_goes_round_a_loop() {
    let text = "\
(define (main n)
  (trace 0)
  (for (i from 0 below n)
    (trace i))
  (trace 9))";
    for level in LEVELS {
        let text = session("a.lm", text, &format!("2 {level}"), "b 2;c;n;n;n;n;n");
        let body = lines(&text).into_iter().filter(|&line| line >= 4);
        assert_eq!(body.collect::<Vec<_>>()[..3], [4, 4, 5], "{text}");
    }
}

#[test]
fn finish_leaves_the_selected_call_of_a_recursion() {
    for level in LEVELS {
        let commands = "break 7;run;up 2;print n;finish;print n";
        let text = session("a.lm", SQUARES, &format!("3 {level}"), commands);
        let wanted = ["n = 2", "trace: 4", "Returned, with (1 2 3)", "n = 3"];
        assert_holds(&text, &wanted);
    }
}

#[test]
fn breakpoints_have_conditions_and_counts_and_can_be_deleted() {
    let commands = "b walk if n<3;b square;info breakpoints;c 2;delete 1;c;d;info b;c";
    assert_holds(
        &session("a.lm", SQUARES, "9 -O0", commands),
        &[
            "Breakpoint 1 in walk at a.lm:6, if n<3\nBreakpoint 2 in square",
            "Breakpoint 1\n#0  walk (n = 1",
            "Breakpoint 2\n",
            "No breakpoints",
            "BRK",
        ],
    );
}

#[test]
fn a_name_means_the_variable_that_is_in_scope() {
    let text = "\
(define x 1)
(define (main n)
  (breakpoint)
  (let ((x (+ n 1)))
    (let ((x (* x 10)))
      (breakpoint)
      (trace x))
    (breakpoint)
    (match (cons x 7) ((_ . x) (breakpoint) (trace x))))
  (breakpoint)
  x)";
    let text = session("a.lm", text, "2 -O0", &"c;p x;".repeat(5));
    let values = text.lines().filter_map(|line| line.strip_prefix("x = "));
    assert_eq!(values.collect::<Vec<_>>(), ["1", "30", "3", "7", "1"]);
}

/// Each program traces the variable `v` just after a `breakpoint`.
#[test]
fn optimised_code_never_shows_a_stale_or_borrowed_value() {
    let programs = [
        "(define (main n) (define v (* n n)) (when (> (* v v) v) (set! v 5)) (breakpoint) (trace v))",
        "(define (main n) (for/sum (v from 0 below (* 5 n)) (breakpoint) (trace v)))",
        "(define (f v) (breakpoint) (trace v))\n(define (main n) (+ (f (* n n)) (f 7) (f n)))",
    ];
    for text in programs {
        let text = debug(
            Scratch::new().write("a.lm", text),
            "a.lm 3",
            &"c;p v;".repeat(9),
        )
        .stdout;
        let after = |prefix| {
            text.lines()
                .filter_map(move |line| line.strip_prefix(prefix))
        };
        let traced: Vec<_> = after("trace: ").collect();
        assert!(!traced.is_empty(), "{text}");
        for (shown, traced) in after("v = ").zip(traced) {
            assert!([traced, "<optimised out>"].contains(&shown), "{text}");
        }
    }
}

#[test]
fn javascript_has_its_lines_and_its_scopes() {
    let text = "\
function main(n) {
  let x = n;
  for (let i = 0; i < 2; i++) {
    const x = 10 * i;
    debugger;
  }
  x += 1;
  return x;
}";
    let commands = "c;p x;c;p x;b 8;c;info locals";
    let wanted = [
        "a.js:5",
        "\nx = 0\n",
        "\nx = 10\n",
        "a.js:8",
        "locals\nn = 4\nx = 5\n",
    ];
    assert_holds(&session("a.js", text, "4 -O0", commands), &wanted);
}

#[test]
fn a_fault_can_be_examined_and_the_program_run_again() {
    let commands = "c;bt;frame 2;print n;info locals;start;b head;run";
    assert_holds(
        &session("a.lm", DEEP, "5000 -O0", commands),
        &[
            "expected a pair but found 4999, in head at a.lm:2",
            "more calls of walk",
            "n = 1\n",
            "rest = 4999",
            "#0  main (n = 5000)",
            "#0  head (items = 4999)",
        ],
    );
    let text = session("a.lm", DEEP, "5000 --max-cycles 100", "continue");
    assert_holds(
        &text,
        &["Fault after 100 cycles: the limit of 100 cycles ran out"],
    );
}

#[test]
fn machine_code_goes_by_address_and_label() {
    let text = "\
LDC 4\nLDF double\nAP 1\nBRK\nRTN
double: LD 0 0\nLDC 1\nSEL 9 9\nRTN\nLDC 2\nMUL\nJOIN";
    let commands = "b *10;c;bt;info stacks;info frames;up;info frames;down;finish;disassemble;\
                    d;start;nexti 3;b double;run;stepi;next;next;info registers;c;c";
    assert_holds(
        &session("a.gcc", text, "7", commands),
        &[
            "#0  double at address 10, a.gcc:11\n#1  @0 at address 2, a.gcc:3\n",
            "   0  2\n   1  4\n",
            "   0  join at 8, in double\n   1  return to 3, in @0\n",
            "frame 0, of 1 slot:\n   0  4\nframe 1, of 1 slot:\n   0  7\n",
            "frame 0, of 1 slot:\n   0  7\n",
            "BRK\n#0  @0 at address 3",
            "=>   3  BRK",
            "nexti 3\nBRK",
            "Breakpoint 2\n#0  double at address 5",
            "*6  LDC 1",
            "at address 7",
            "at address 9",
            "pc 9, after 6 cycles",
            "Finished after 12 cycles: 8",
        ],
    );
}

#[test]
fn a_saved_source_map_is_as_good_as_the_source() {
    let scratch = Scratch::new();
    scratch.write("a.lm", SQUARES);
    scratch.lman("build a.lm -o a.gcc --source-map").success();
    let commands = "b square;c;bt full;list;next;info globals;c";
    let expected = debug(&scratch, "a.lm 2", commands).success();
    assert_holds(&expected, &["      x = 1", "=>   3    (set! calls"]);
    assert_eq!(debug(&scratch, "a.gcc 2", commands).success(), expected);
}

#[test]
fn a_mistake_is_explained_and_the_script_goes_on_to_fail() {
    let scratch = Scratch::new();
    scratch.write("a.lm", SQUARES);
    let mistakes = [
        ("jump", "unrecognized command 'jump'"),
        ("step 0", "invalid value '0'"),
        ("break nothing", "no function or label `nothing`"),
        ("break 99", "a.lm has no code on line 99"),
        ("break b.lm:1", "no code comes from a file `b.lm`"),
        ("break *99999999999", "no address 99999999999"),
        ("break tick 5", "only a game has ticks"),
        ("break walk if n", "a condition looks like"),
        ("break ghost 0", "there are no ghosts"),
        ("delete 4", "no breakpoint 4"),
        ("print y", "no variable `y`"),
        ("print car n", "2 has no `car`"),
        ("print n + 1", "an expression is a variable"),
        ("up", "no level 1"),
        ("down", "no level below 0"),
        ("back", "only a game has moves"),
        ("board", "only a game has a board"),
        ("info memory", "no ghost is stopped"),
        ("c;next", "the program is not running"),
    ];
    let commands = format!(
        "c;# A comment\r;;{}",
        mistakes.map(|mistake| mistake.0).join(";")
    );
    let errors = debug(&scratch, "a.lm 2 -O0", &commands).failure(1);
    assert_holds(&errors, &mistakes.map(|mistake| mistake.1));
    assert_eq!(errors.lines().count(), mistakes.len(), "{errors}");
}
