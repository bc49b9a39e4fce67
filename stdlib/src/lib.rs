//! The standard library, embedded as text: `.lm` modules for bots and `.gasm` files for ghosts.
//!
//! ```
//! let prelude = lambdaman_stdlib::file("prelude.lm");
//! assert!(prelude.is_some());
//! assert!(lambdaman_stdlib::names().any(|name| name == "prelude.lm"));
//! ```

macro_rules! embed {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../library/", $name)))),*]
    };
}

/// The name and text of each file in `library/`.
const FILES: &[(&str, &str)] = embed! {
    "array.lm",
    "box.lm",
    "cycles.lm",
    "game.lm",
    "geometry.lm",
    "ghost-program.lm",
    "ghost.gasm",
    "grid.lm",
    "integer.lm",
    "list.lm",
    "map.lm",
    "prelude.lm",
    "priority-queue.lm",
    "queue.lm",
    "random.lm",
    "search.lm",
    "set.lm",
};

/// The text of the library file with this name, extension included.
pub fn file(name: &str) -> Option<&'static str> {
    let (_, text) = FILES.iter().find(|(candidate, _)| *candidate == name)?;
    Some(text)
}

/// The names of all the library's files.
pub fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(name, _)| *name)
}
