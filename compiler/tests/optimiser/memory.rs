//! Loops run in constant live memory, closures keep only what they use, and a recursion keeps no
//! list that its source has finished with.

use lambdaman_compiler::{Options, passes};
use lambdaman_emulator::gcc::{Engine, Machine, Program};

use crate::{both_levels, build};

/// A third of a cell for each turn of the loops below.
const MAX_CELLS: u64 = 1000;
const TURNS: i32 = 3000;

const LOOPS: [&str; 7] = [
    "(define (relay f n) (if n (relay (lambda () n) (- n 1)) (f)))
     (define (main n) (relay (lambda () 0) n))",
    "(define (even n) (if n (odd (- n 1)) 1))
     (define (odd n) (cond (n (trace n) (even (- n 1))) (else 0)))
     (define (main n) (* (even n) (odd 1)))",
    // Tail calls through closures that no pass can know.
    "(define states (list (lambda (n) (if n ((car (cdr states)) (- n 1)) 1))
                          (lambda (n) (and (> n -1) (or 0 ((car states) n))))))
     (define (main n) ((car states) n))",
    "(define (spin k n) (if n (let ((m (- n 1))) (k k m)) 1))
     (define (main n) (spin (if n spin (lambda (k n) n)) n))",
    "(define (main n)
       (let ((last (lambda () 0)))
         (while n
           (let ((own n)) (set! last (lambda () (set! own (+ own 0)) own)))
           (set! n (- n 1)))
         (last)))",
    // A table must not keep the frame that made it, nor the list that filled it.
    "(define (again old n)
       (if n (again (make-table 2 1 2 (list n (table-ref old 0) old) 0) (- n 1)) (table-ref old 0)))
     (define (main n) (again (make-table 2 1 2 '() 0) n))",
    "(define (count-down n rest) (if n (cons n (count-down (- n 1) rest)) rest))
     (define (getter xs) (let ((first (car xs))) (lambda () first)))
     (define (main n)
       (let keep ((left 30) (getters '()))
         (if left (keep (- left 1) (cons (getter (count-down 100 getters)) getters)) (/ ((car getters)) 100))))",
];

/// The step of a recursion `f`, each level of which makes the list `(long n)` and drops it.
const RECURSIVE_STEPS: [&str; 6] = [
    "(+ (last (long n)) (f (- n 1)) (car (long n)))",
    "(let* ((x (car (long n))) (r (f (- n 1)))) (if (> r 0) (+ r x) 1))",
    "(let* ((x (car (long n))) (r (f (- n 1)))) (cons r x) (- r x))",
    "(let* ((x (atom? (long n))) (r (f (- n 1)))) (if (> r 0) (- r x) 1))",
    "(let* ((x (cadr (long n))) (r (f (- n 1)))) (trace r) (trace (cons r x)) r)",
    "(for/sum (i from 0 below (- 2 (/ n n))) (+ (list-ref (long n) i) (f (- n 1))))",
];

/// The result of a program on `argument`, and the most cells that were seen alive on the way.
fn run(text: &str, options: &Options, argument: i32) -> (Option<i32>, u64) {
    let program = Program::new(build(text, options).instructions().to_vec()).unwrap();
    let mut machine = Machine::new(&program, Engine::Interpreter);
    machine.start_run(&[argument.into()], None);
    let mut peak = 0;
    loop {
        match machine.advance(5000) {
            Some(outcome) => return (outcome.result.unwrap().unwrap().as_integer(), peak),
            None => peak = peak.max(machine.live_cells()),
        }
    }
}

#[test]
fn live_memory_stays_level() {
    let without = passes()
        .iter()
        .map(|pass| Options::default().without(pass.name()).unwrap());
    for options in both_levels().into_iter().chain(without) {
        for text in LOOPS {
            let (result, peak) = run(text, &options, TURNS);
            assert!(
                result == Some(1) && peak < MAX_CELLS,
                "{result:?}, {peak} cells: {options:?}\n{text}"
            );
        }
    }
}

#[test]
fn a_recursion_does_not_keep_a_list_for_each_level() {
    for step in RECURSIVE_STEPS {
        let text = format!(
            "(import list)
             (define (long n) (reverse (range n (+ n 100))))
             (define (f n) (if (= n 0) 0 {step}))
             (define (main n) (f n))"
        );
        let (expected, _) = run(&text, &Options::unoptimised(), 40);
        let without = |pass| Options::default().without(pass).unwrap();
        for options in [
            Options::default(),
            without("inline"),
            without("sink"),
            without("stack"),
        ] {
            let (result, peak) = run(&text, &options, 40);
            assert!(
                result == expected && peak < MAX_CELLS,
                "{result:?}, {peak} cells: {options:?}\n{step}"
            );
        }
    }
}
