//! Where the cycles and the cells go. Every instruction is counted; nothing is estimated.

mod breakdown;
mod context;
mod flame;
mod game;
mod model;
mod peak;
mod recorder;
mod text;

pub use self::breakdown::{Breakdown, Measure};
pub use self::flame::page;
pub use self::game::GameRecorder;
pub use self::model::{Part, Profile, Section};
pub use self::recorder::Recorder;
pub use self::text::{Layout, folded, table};
