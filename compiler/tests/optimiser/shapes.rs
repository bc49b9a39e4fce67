//! Programs of any number of lines, in the shapes that could make a compiler quadratic.

/// A name, and a function from the number of lines to the text.
pub(crate) type Shape = (&'static str, fn(usize) -> String);

pub(crate) const SHAPES: [Shape; 8] = [
    ("functions", functions),
    ("chain", chain),
    ("bindings", bindings),
    ("cases", cases),
    ("statements", statements),
    ("loops", loops),
    ("lambdas", lambdas),
    ("crowd", crowd),
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|index| line(index) + "\n").collect()
}

/// Recursive functions with lambdas, each of which two others use.
fn functions(count: usize) -> String {
    let function = |i: usize| {
        format!(
            "(define (f{i} n xs)
               (cond ((atom? xs) (+ n {i}))
                     ((< (car xs) {i}) (f{i} (+ n 1) (cdr xs)))
                     ((> n 99) (f{} n (each (lambda (x) (- x n)) (cdr xs))))
                     (else (- n (f{} (car xs) (cdr xs))))))",
            i - 1,
            i / 2
        )
    };
    format!(
        "(define (each f xs) (if (atom? xs) 0 (cons (f (car xs)) (each f (cdr xs)))))
         (define (f0 n xs) n)
         {}(define (main n) (f{} n (list n 5000 (* n n) 9000)))",
        lines(count / 5, function),
        count / 5
    )
}

/// Each function is the only caller of the one before.
fn chain(count: usize) -> String {
    let link = |i: usize| {
        format!(
            "(define (f{i} n)\n  (- n (f{} (if (> n {i}) (/ n 2) (+ n 7)))))",
            i - 1
        )
    };
    format!(
        "(define (f0 n) n)\n{}(define (main n) (f{} n))",
        lines(count / 2, link),
        count / 2
    )
}

/// Each function gives three lambdas to the library.
fn lambdas(count: usize) -> String {
    let function = |i: usize| {
        format!(
            "(define (f{i} xs)
               (let ((ys (map (lambda (x) (+ x {i})) xs)))
                 (if (any? (lambda (y) (> y {i})) ys)
                     (f{} (filter (lambda (y) (> y 3)) ys))
                     (cons {i} xs))))",
            i - 1
        )
    };
    format!(
        "(import list) (define (f0 xs) xs)\n{}(define (main n) (f{} (range 0 n)))",
        lines(count / 5, function),
        count / 5
    )
}

/// All the variables are live at once, through all the branches and a recursive call.
fn crowd(count: usize) -> String {
    let binding = |i: usize| format!("(x{i} (if (< n {i}) (trace (+ n {i})) (/ n {i})))");
    format!(
        "(define (main n) (let* (\n{}(sum (if n (main (/ n 2)) 0))) (+ sum\n{})))",
        lines(count / 2, binding),
        lines(count / 2, |i| format!("(* x{i} x{i})"))
    )
}

fn bindings(count: usize) -> String {
    let binding = |i: usize| format!("(x{i} (if (< x{0} {i}) (+ x{0} n) (/ x{0} 3)))", i - 1);
    format!(
        "(define (main n) (let* ((x0 n)\n{}) x{count}))",
        lines(count, binding)
    )
}

fn cases(count: usize) -> String {
    let case = |i: usize| format!("((and (= (/ n 2) {i}) (> n 3)) (* n {i}))");
    format!(
        "(define (main n) (+ n (cond\n{}(else 0))))",
        lines(count, case)
    )
}

fn statements(count: usize) -> String {
    let statement =
        |i: usize| format!("(if (> a b) (set! b (+ b a {i})) (set! a (trace (- b n))))");
    format!(
        "(define (main n) (let ((a n) (b 0))\n{}(- a b)))",
        lines(count, statement)
    )
}

fn loops(count: usize) -> String {
    let counted =
        |i: usize| format!("(for (i from 0 below n)\n  (set! sum (+ (/ sum 2) (* i {i}))))");
    format!(
        "(define (main n) (let ((sum 0))\n{}sum))",
        lines(count / 2, counted)
    )
}
