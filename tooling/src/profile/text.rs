//! A profile as tables, and as folded stacks.

use std::fmt::{self, Display, Formatter, Write};

use lambdaman_compiler::align_columns;
use lambdaman_emulator::gcc::MAX_LIVE_CELLS;

use super::breakdown::{Cost, Measure, Row};
use super::model::{Move, Part, Profile, Section};
use crate::text::{counted, percent, share_of_limit, with_commas, write_field};

/// The most columns of the chart of moves.
const CHART_WIDTH: usize = 72;
const DEFAULT_ROWS: usize = 12;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// How much the tables show.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The most rows in a table, or 0 for all.
    pub top: Option<usize>,
    /// Whether to list every move's cycles.
    pub moves: bool,
}

pub fn table(profile: &Profile, layout: Layout) -> impl Display {
    fmt::from_fn(move |out| {
        write!(out, "{}", overview(profile))?;
        write_chart(out, profile.moves.get(1..).unwrap_or_default())?;
        for turn in profile.moves.iter().filter(|_| layout.moves) {
            let failed = if turn.failed { ", failed" } else { "" };
            let cost = share_of_limit(turn.cycles, turn.limit) + failed;
            write_field(out, &format!("tick {}", turn.tick), cost)?;
        }
        profile.sections.iter().try_for_each(|section| {
            writeln!(out, "\n{}\n", heading(section))?;
            write!(out, "{}", tables(section, layout))
        })
    })
}

/// A line for each stack, as `flamegraph.pl` and similar tools read them.
pub fn folded(profile: &Profile, part: Part, measure: Measure) -> String {
    let sections = (profile.sections.iter()).filter(|section| section.part == part);
    let has_several = sections.clone().count() > 1;
    let mut text = String::new();
    for section in sections {
        let root = Some(&section.title).filter(|_| has_several);
        for (stack, &cost) in &section.breakdown.stacks {
            let names = root.into_iter().chain(stack);
            let names: Vec<_> = names.map(|name| name.replace(';', ":")).collect();
            if measure.of(cost) > 0 {
                _ = writeln!(text, "{} {}", names.join(";"), measure.of(cost));
            }
        }
    }
    text
}

pub(super) fn overview(profile: &Profile) -> impl Display {
    fmt::from_fn(|out| {
        write_field(out, "cycles", with_commas(profile.cycles))?;
        let cells = counted(profile.peak_live_cells, "live cell");
        let peak = percent(profile.peak_live_cells, MAX_LIVE_CELLS);
        let when = if profile.is_sampled {
            ", in the moves that were profiled"
        } else {
            ""
        };
        if profile.peak_live_cells > 0 || !profile.is_sampled {
            write_field(
                out,
                "peak memory",
                format!("{cells}, {peak} of the limit{when}"),
            )?;
        }
        let Some((main, moves)) = profile.moves.split_first() else {
            return Ok(());
        };
        write_field(out, "main", share_of_limit(main.cycles, main.limit))?;
        let failed = moves.iter().filter(|turn| turn.failed).count();
        let [count, failed] = [moves.len(), failed].map(|count| with_commas(count as u64));
        write_field(out, "moves", format!("{count}, of which {failed} failed"))?;
        let mut costs: Vec<_> = moves.iter().map(|turn| turn.cycles).collect();
        costs.sort_unstable();
        for (label, percentile) in [
            ("median move", 50),
            ("99% within", 99),
            ("costliest move", 100),
        ] {
            let rank = (costs.len() * percentile).div_ceil(100);
            if let Some(&cycles) = costs[..rank].last() {
                write_field(out, label, share_of_limit(cycles, moves[0].limit))?;
            }
        }
        Ok(())
    })
}

/// The costliest move of each of at most `columns` equal runs of moves.
pub(super) fn chart_columns(moves: &[Move], columns: usize) -> impl Iterator<Item = &Move> {
    let runs = moves.chunks(moves.len().div_ceil(columns).max(1));
    runs.filter_map(|run| run.iter().max_by_key(|turn| (turn.cycles, turn.failed)))
}

fn write_chart(out: &mut Formatter<'_>, moves: &[Move]) -> fmt::Result {
    let Some(most) = moves.iter().map(|turn| turn.cycles).max() else {
        return Ok(());
    };
    let bar = |turn: &Move| BARS[(turn.cycles * (BARS.len() as u64 - 1) / most.max(1)) as usize];
    let bars: String = chart_columns(moves, CHART_WIDTH).map(bar).collect();
    write_field(out, "move by move", bars)
}

pub(super) fn heading(section: &Section) -> String {
    let (title, Cost { cycles, cells }) = (&section.title, section.breakdown.total);
    let cycles = counted(cycles, "cycle");
    match cells {
        0 => format!("{title}: {cycles}"),
        _ => format!("{title}: {cycles}, {} allocated", counted(cells, "cell")),
    }
}

pub(super) fn tables(section: &Section, layout: Layout) -> impl Display {
    let (functions, lines) = (&section.breakdown.functions, &section.breakdown.lines);
    let total = section.breakdown.total;
    let function = |row: &Row| [Some(row.function.clone()), row.place.clone()];
    let line = |row: &Row| {
        let place = row.place.clone().unwrap_or_else(|| row.function.clone());
        [Some(place), row.text.clone()]
    };
    fmt::from_fn(move |out| {
        write_rows(out, "function", functions, function, total, layout)?;
        writeln!(out)?;
        write_rows(out, "line", lines, line, total, layout)
    })
}

/// The rows that do not fit are summed up in one, so that the `self` columns give the whole.
fn write_rows(
    out: &mut Formatter<'_>,
    noun: &str,
    rows: &[Row],
    words: impl Fn(&Row) -> [Option<String>; 2],
    whole: Cost,
    Layout { top, .. }: Layout,
) -> fmt::Result {
    let most = match top.unwrap_or(DEFAULT_ROWS) {
        0 => usize::MAX,
        top => top,
    };
    let (shown, rest) = rows.split_at(most.min(rows.len()));
    let headings = [
        "self",
        "",
        "total",
        "",
        "self cells",
        "total cells",
        noun,
        "",
    ];
    let mut grid = vec![headings.map(String::from).to_vec()];
    let line = |own: Cost, total: Option<Cost>, words: [Option<String>; 2]| {
        let cells = [
            Some(with_commas(own.cycles)),
            Some(percent(own.cycles, whole.cycles)),
            total.map(|total| with_commas(total.cycles)),
            total.map(|total| percent(total.cycles, whole.cycles)),
            Some(with_commas(own.cells)),
            total.map(|total| with_commas(total.cells)),
        ];
        let cells = cells.into_iter().chain(words);
        cells.map(Option::unwrap_or_default).collect()
    };
    for row in shown {
        grid.push(line(row.own, Some(row.total), words(row)));
    }
    if !rest.is_empty() {
        let mut own = Cost::default();
        rest.iter().for_each(|row| own += row.own);
        let more = format!("({} more)", with_commas(rest.len() as u64));
        grid.push(line(own, None, [Some(more), None]));
    }
    if whole.cells == 0 {
        grid.iter_mut().for_each(|cells| drop(cells.drain(4..6)));
    }
    // The last two columns are words, and the others numbers.
    let lines = align_columns(&grid, |column| column + 2 < grid[0].len());
    lines.iter().try_for_each(|line| writeln!(out, "  {line}"))
}
