//! A profile as one self-contained page of flame graphs.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::breakdown::{Breakdown, Measure};
use super::model::{Move, Profile};
use super::text::{self, Layout, chart_columns};
use crate::html::{self, escaped};
use crate::text::{counted, percent, share_of_limit, with_commas};

/// A frame narrower than the graph's width divided by this is not drawn.
const MIN_WIDTH_DIVISOR: u64 = 10_000;

/// Browsers flatten elements that nest much deeper.
const MAX_DEPTH: usize = 200;

/// The most bars in the chart of moves.
const CHART_BARS: usize = 600;

pub fn page(profile: &Profile, layout: Layout) -> impl Display {
    fmt::from_fn(move |out| {
        let title = format!("Profile of {}", profile.subject);
        out.write_str(&html::head(&title, include_str!("flame.css")))?;
        writeln!(out, "<h1>{}</h1>", escaped(&title))?;
        write_preformatted(out, text::overview(profile))?;
        write_chart(out, profile.moves.get(1..).unwrap_or_default())?;
        writeln!(
            out,
            "<p>Click a frame to zoom in, and anywhere else to zoom out. By keyboard, Tab goes to a graph, \
             the arrow keys go from frame to frame, and Escape zooms out.</p>"
        )?;
        for section in &profile.sections {
            writeln!(out, "<h2>{}</h2>", escaped(&text::heading(section)))?;
            write_graph(out, &section.breakdown, Measure::Own)?;
            if section.breakdown.total.cells > 0 {
                writeln!(out, "<details><summary>Cells allocated</summary>")?;
                write_graph(out, &section.breakdown, Measure::Cells)?;
                writeln!(out, "</details>")?;
            }
            writeln!(out, "<details><summary>Tables</summary>")?;
            write_preformatted(out, text::tables(section, layout))?;
            writeln!(out, "</details>")?;
        }
        writeln!(
            out,
            "<script type=\"module\">\n{}</script>\n</html>",
            include_str!("flame.js")
        )
    })
}

fn write_preformatted(out: &mut Formatter<'_>, text: impl Display) -> fmt::Result {
    writeln!(
        out,
        "<pre class=\"scrolls\">{}</pre>",
        escaped(&text.to_string())
    )
}

/// The chart is scaled to the limit, or to the costliest move if that is far below the limit.
fn write_chart(out: &mut Formatter<'_>, moves: &[Move]) -> fmt::Result {
    let Some(most) = moves.iter().map(|turn| turn.cycles).max() else {
        return Ok(());
    };
    let limit = moves[0].limit;
    let top = if most > limit / 4 { limit } else { most.max(1) };
    let line = share_of_limit(top, limit);
    writeln!(
        out,
        "<h2>Cycles of each move</h2>\n<p>The line is at {line}. Failed moves are red.</p>\n<div class=\"chart\">"
    )?;
    for turn in chart_columns(moves, CHART_BARS) {
        let tick = with_commas(turn.tick.into());
        let cost = share_of_limit(turn.cycles, turn.limit);
        let height = percent(turn.cycles, top);
        let class = if turn.failed { "failed" } else { "done" };
        writeln!(
            out,
            "<i class=\"{class}\" style=\"height:{height}\" title=\"tick {tick}: {cost}\"></i>"
        )?;
    }
    writeln!(out, "</div>")
}

/// A function in one stack, with all that it calls from there.
#[derive(Default)]
struct Node<'a> {
    weight: u64,
    callees: BTreeMap<&'a str, Node<'a>>,
}

fn write_graph(out: &mut Formatter<'_>, breakdown: &Breakdown, measure: Measure) -> fmt::Result {
    let mut root = Node::default();
    for (stack, &cost) in &breakdown.stacks {
        let mut node = &mut root;
        for name in stack.iter().take(MAX_DEPTH) {
            node.weight += measure.of(cost);
            node = node.callees.entry(name).or_default();
        }
        node.weight += measure.of(cost);
    }
    let unit = match measure {
        Measure::Cells => "cell",
        _ => "cycle",
    };
    write!(out, "<div class=\"graph\">")?;
    write_node(out, "all", &root, None, root.weight, unit)?;
    writeln!(out, "</div>")
}

/// `parent` and `whole` are the weights of the node's caller and of the graph.
fn write_node(
    out: &mut Formatter<'_>,
    name: &str,
    node: &Node,
    parent: Option<u64>,
    whole: u64,
    unit: &str,
) -> fmt::Result {
    let width = 100.0 * node.weight as f64 / parent.unwrap_or(whole).max(1) as f64;
    let (amount, part) = (counted(node.weight, unit), percent(node.weight, whole));
    // Tab stops only at the root.
    let tab_index = if parent.is_none() { 0 } else { -1 };
    let (hue, name) = (hue(name), escaped(name));
    write!(
        out,
        "<div class=\"frame\" style=\"width:{width:.3}%\">\
         <span tabindex=\"{tab_index}\" style=\"--hue:{hue}\" title=\"{name}: {amount}, {part}\">\
         {name} <small>{part}</small></span><div class=\"callees\">"
    )?;
    for (name, callee) in &node.callees {
        if callee.weight > whole / MIN_WIDTH_DIVISOR {
            write_node(out, name, callee, Some(node.weight), whole, unit)?;
        }
    }
    writeln!(out, "</div></div>")
}

/// A hue from red to yellow. A name has the same one in every graph.
fn hue(name: &str) -> u32 {
    let hash = |hue, byte| (hue * 31 + u32::from(byte)) % 53;
    name.bytes().fold(0, hash)
}
