//! Generated loops that are unlike the code of most compilers. Each takes its number of turns.

/// The texts, by name.
pub(super) fn all() -> [(&'static str, String); 8] {
    [
        ("distant_variables", distant_variables(300, 10)),
        ("function_of_200_lets", distant_variables(300, 200)),
        (
            "frequent_traces",
            looping("", &"LD 0 1 LD 0 0 ADD ST 0 1 LD 0 1 DBUG\n".repeat(8), ""),
        ),
        ("dummy_of_64", dummy(64)),
        ("dummy_of_1000", dummy(1000)),
        ("call_with_4000_values", wide_call(4000)),
        ("body_of_20000", long_body(20_000)),
        ("call_with_300_targets", many_targets(300)),
    ]
}

/// The loop's frame has the turns left, the result and a spare slot. `spare` pushes that slot's value.
fn looping(spare: &str, body: &str, functions: &str) -> String {
    let spare = if spare.is_empty() { "LDC 0" } else { spare };
    format!(
        "LD 0 0 LDC 1 {spare} LDF turn TAP 3
        turn: {body}
        LD 0 0 LDC 1 SUB ST 0 0 LD 0 0 TSEL turn done
        done: LD 0 1 RTN
        {functions}"
    )
}

/// A frame for each variable, as from nested `let`s. The loop calls a function with `inner` more of
/// them, each of which reads one of the `outer` ones.
fn distant_variables(outer: usize, inner: usize) -> String {
    let outer_let = |level| format!("LD 0 0 LDF outer_{level} TAP 1 outer_{level}:\n");
    let inner_let = |level| {
        let depth = level + 2 + (level + 1) * 137 % outer;
        format!("LD 0 0 LD {depth} 0 ADD LDF inner_{level} TAP 1 inner_{level}:\n")
    };
    let function = format!(
        "sum: {} LD 0 0 RTN",
        String::from_iter((0..inner).map(inner_let))
    );
    String::from_iter((0..outer).map(outer_let))
        + &looping("", "LD 0 1 LDF sum AP 1 ST 0 1", &function)
}

fn dummy(size: usize) -> String {
    let body = format!(
        "DUM {size} {} LDF last RAP {size} ST 0 1",
        "LD 1 0\n".repeat(size)
    );
    looping(
        "",
        &body,
        &format!("last: LD 0 {} LD 1 1 ADD RTN", size - 1),
    )
}

fn wide_call(size: usize) -> String {
    let body = format!("{} LDF last AP {size} ST 0 1", "LD 0 0\n".repeat(size));
    looping(
        "",
        &body,
        &format!("last: LD 0 {} LD 1 1 ADD RTN", size - 1),
    )
}

fn long_body(instructions: usize) -> String {
    let step = |number| format!("LD 0 1 LDC {number} MUL LD 0 0 ADD ST 0 1\n");
    looping(
        "",
        &String::from_iter((0..instructions / 6).map(|index| step(2 * index + 3))),
        "",
    )
}

/// Each turn calls every closure in a list, from one place.
fn many_targets(count: usize) -> String {
    let closures = String::from_iter((0..count).map(|index| format!("LDF add_{index}\n")));
    let functions = (0..count).map(|index| format!("add_{index}: LD 0 0 LDC {index} ADD RTN\n"));
    let walk = "walk: LD 0 1 ATOM TSEL walked call
        call: LD 0 0 LD 0 1 CAR AP 1 ST 0 0 LD 0 1 CDR ST 0 1 LDC 1 TSEL walk walk
        walked: LD 0 0 RTN\n";
    looping(
        &format!("{closures} LDC 0 {}", "CONS\n".repeat(count)),
        "LD 0 1 LD 0 2 LDF walk AP 2 ST 0 1",
        &(walk.to_owned() + &String::from_iter(functions)),
    )
}
