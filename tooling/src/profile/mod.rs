//! Where the cycles and the cells go. Every instruction is counted; nothing is estimated.

mod blocks;
mod breakdown;
mod context;
mod flame;
mod game;
mod ghost;
mod model;
mod peak;
mod recorder;
mod text;

pub use self::breakdown::Measure;
pub use self::flame::page;
pub use self::game::{GameRecorder, Sample};
pub use self::model::{Part, Profile};
pub use self::recorder::of_run;
pub use self::text::{Layout, folded, table};
