//! `include_dir!` notices a changed example, but not a new one.

fn main() {
    println!("cargo::rerun-if-changed=examples");
}
