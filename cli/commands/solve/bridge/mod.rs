//! `lman solve bridge`.

mod planner;
mod player;
mod process;
mod referee;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use lambdaman_solvers::bridge::{Command, Crossing, Goal};
use lambdaman_tooling::text::counted;
use serde_json::json;

use self::planner::Planner;
use super::common::{CommonOptions, join_words, read_with};
use crate::files;
use crate::terminal::refuse_if;

/// Plan a crossing of The Bridge, play by its protocol, or referee a player
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lman solve bridge example:road --show
  lman solve bridge road.txt --first --dot tree.dot
  lman solve bridge road.txt --referee python3 player.py
  lman solve bridge road.txt --referee lman solve bridge --player")]
pub(super) struct Arguments {
    /// The road: the protocol's opening and its first turn
    #[arg(required_unless_present = "player")]
    file: Option<PathBuf>,
    /// Stop at the first plan that wins, rather than at most survivors in fewest turns
    #[arg(long)]
    first: bool,
    /// Draw the road after each turn
    #[arg(long, conflicts_with = "json")]
    show: bool,
    /// Write the search tree for Graphviz
    #[arg(long, value_name = "OUT")]
    dot: Option<PathBuf>,
    /// Play by the protocol, on standard input and output
    #[arg(long, conflicts_with_all = ["file", "show", "dot", "json", "referee"])]
    player: bool,
    #[command(flatten)]
    limits: referee::Limits,
    /// Run a player and judge it. All the words that follow are its command
    #[arg(long, value_name = "COMMAND", num_args = 1.., allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["first", "dot"])]
    referee: Vec<OsString>,
}

pub(super) fn execute(arguments: Arguments, common: CommonOptions) -> Result<()> {
    let prints_tree = arguments.dot.as_deref().is_some_and(files::is_dash);
    common.refuse_json_with("--show", arguments.show)?;
    common.refuse_json_with("--player", arguments.player)?;
    common.refuse_json_with("--dot -", prints_tree)?;
    let prints_both = prints_tree && arguments.show;
    refuse_if(prints_both, "--show cannot be used with --dot -")?;
    let goal = match arguments.first {
        true => Goal::FirstWin,
        false => Goal::Best,
    };
    let Some(path) = &arguments.file else {
        return player::play(Planner::new(goal, common.on)?);
    };
    let start: Crossing = read_with(files::read(path)?, str::parse)?;
    if !arguments.referee.is_empty() {
        common.require_native("--referee")?;
        let (commands, loss) = referee::judge(&start, &arguments.referee, arguments.limits)?;
        let (mut text, mut json) = describe(&start, &commands, arguments.show);
        text += &(loss.as_ref()).map_or("won\n".into(), |loss| format!("lost: {loss}\n"));
        json["outcome"] = if loss.is_some() { "lost" } else { "won" }.into();
        json["reason"] = loss.into();
        return common.print_answer(&text, json, None);
    }
    if let Some(path) = &arguments.dot {
        common.require_native("--dot")?;
        files::write(path, start.search_tree(goal))?;
        if prints_tree {
            return Ok(());
        }
    }
    let mut planner = Planner::new(goal, common.on)?;
    let (text, json) = match planner.plan(&start)? {
        Some(plan) => describe(&start, &plan, arguments.show),
        None => describe_failure(&start, arguments.show),
    };
    common.print_answer(&text, json, planner.cycles())
}

/// The result of these commands, as text and as JSON.
fn describe(start: &Crossing, commands: &[Command], show: bool) -> (String, serde_json::Value) {
    let mut crossing = start.clone();
    let mut drawings = draw("start", start);
    for (turn, &command) in (1..).zip(commands) {
        crossing = crossing.after(command);
        drawings += &draw(&format!("{turn}. {command}"), &crossing);
    }
    let summary = format!(
        "{} after {}: {}",
        counted(crossing.survivors() as u64, "survivor"),
        counted(commands.len() as u64, "turn"),
        join_words(commands),
    );
    let drawings = if show { &drawings } else { "" };
    let words: Vec<_> = commands.iter().map(Command::to_string).collect();
    let text = format!("{drawings}{}\n", summary.trim_end_matches([':', ' ']));
    let json = json!({"survivors": crossing.survivors(), "commands": words});
    (text, json)
}

fn describe_failure(start: &Crossing, show: bool) -> (String, serde_json::Value) {
    let drawing = if show { &draw("start", start) } else { "" };
    let needed = counted(start.needed() as u64, "bike");
    let text = format!("{drawing}no solution: no plan gets {needed} across\n");
    (text, json!({"survivors": 0, "commands": null}))
}

fn draw(title: &str, crossing: &Crossing) -> String {
    let (x, speed) = (crossing.x(), crossing.speed());
    format!("{title}: column {x}, speed {speed}\n{crossing}\n")
}
