//! Prints the figures of `docs/performance.md` that come from running `lman` as a whole.
//!
//! `cargo bench --workspace --bench figures -- NAME...` prints those tables, or all without a name.

#[path = "../cli/editor/client.rs"]
mod client;
mod compiled;
mod editing;
mod inspecting;
mod programs;
mod puzzles;
#[path = "../../compiler/tests/optimiser/shapes.rs"]
mod shapes;
#[expect(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../cli/support.rs"]
mod support;
mod table;
mod tuning;

const TABLES: [(&str, fn()); 11] = [
    ("kernels", compiled::kernels),
    ("workloads", compiled::workloads),
    ("counting", compiled::counting),
    ("passes", compiled::passes),
    ("javascript", compiled::javascript),
    ("build-times", compiled::build_times),
    ("inspecting", inspecting::inspecting),
    ("editing", editing::editing),
    ("tuning", tuning::tuning),
    ("answers-native", || puzzles::answers("native")),
    ("answers-emulated", || puzzles::answers("gcc")),
];

fn main() {
    let mut filters: Vec<String> = std::env::args().skip(1).collect();
    filters.retain(|argument| !argument.starts_with('-'));
    for (name, print) in TABLES {
        if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
            println!("\n{name}");
            print();
        }
    }
}
