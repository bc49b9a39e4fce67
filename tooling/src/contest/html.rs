//! A tournament as one self-contained page, with no script.

use std::fmt::{self, Formatter};

use lambdaman_emulator::game::{Cell, Map, Position};

use super::league::{League, figure_text};
use super::table::Table;
use crate::html::{self, escaped};
use crate::text::with_commas;

/// A table may scroll, so the keyboard must be able to reach it.
const TABLE_START: &str = "<div class=\"scrolls\" tabindex=\"0\"><table>";

pub fn page(league: &League) -> String {
    fmt::from_fn(|out| write_page(out, league)).to_string()
}

fn write_page(out: &mut Formatter<'_>, league: &League) -> fmt::Result {
    write!(
        out,
        "{}<h1>Lambda-Man tournament</h1>\n\
         <p>{}. A match is two games on one map with the sides swapped. \
         The higher score takes 2 points, and a draw 1 each.</p>\n<h2>Standings</h2>\n",
        html::head("Lambda-Man tournament", include_str!("report.css")),
        league.games_and_maps(),
    )?;
    write_table(out, &league.standings())?;
    for (name, reason) in league.forfeits() {
        let (name, reason) = (escaped(name), escaped(reason));
        writeln!(out, "<h3>{name} forfeits</h3>\n<pre>{reason}</pre>")?;
    }
    writeln!(
        out,
        "<h2>Mean scores</h2>\n<p>Each row is a Lambda-Man, and each column a team of ghosts.</p>"
    )?;
    write_matrix(out, league, None)?;
    for (index, map) in league.maps.iter().enumerate() {
        writeln!(out, "<h2>{}</h2>\n<section>", escaped(&map.name))?;
        write_map(out, &map.contents)?;
        write_matrix(out, league, Some(index))?;
        writeln!(out, "</section>")?;
        write_matches(out, league, index)?;
    }
    writeln!(out, "</html>")
}

fn write_matches(out: &mut Formatter<'_>, league: &League, map: usize) -> fmt::Result {
    for played in league.matches().filter(|played| played.map == map) {
        let scores = played
            .games
            .map(|game| with_commas(game.score))
            .join(" to ");
        writeln!(
            out,
            "<details><summary>{}, {scores}</summary>",
            escaped(&played.result())
        )?;
        for game in played.games {
            let (name, ending) = (escaped(&game.lambdaman), game.score_and_ending());
            let command = escaped(game.command.as_deref().unwrap_or_default());
            writeln!(
                out,
                "<p>{name} as Lambda-Man: {ending}<br><code>{command}</code></p>"
            )?;
        }
        writeln!(out, "</details>")?;
    }
    Ok(())
}

fn write_table(out: &mut Formatter<'_>, table: &Table) -> fmt::Result {
    writeln!(out, "{TABLE_START}")?;
    for (y, row) in table.rows.iter().enumerate() {
        write!(out, "<tr>")?;
        for (x, cell) in row.iter().enumerate() {
            let tag = if x == 0 || y == 0 { "th" } else { "td" };
            write!(out, "<{tag}>{}</{tag}>", escaped(cell))?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</table></div>")
}

/// The higher a score, the stronger the colour of its cell.
fn write_matrix(out: &mut Formatter<'_>, league: &League, map: Option<usize>) -> fmt::Result {
    let name = |(_, index): (_, usize)| escaped(&league.entries[index].name);
    let names = || league.players().map(name);
    let (scores, corner) = (
        league.scores(map),
        if map.is_some() { "score" } else { "mean score" },
    );
    let highest = *scores.iter().flatten().flatten().fold(&1, Ord::max);
    write!(out, "{TABLE_START}\n<tr><th>{corner}</th>")?;
    names().try_for_each(|name| write!(out, "<th>{name}</th>"))?;
    writeln!(out, "</tr>")?;
    for (name, row) in names().zip(scores) {
        write!(out, "<tr><th>{name}</th>")?;
        for score in row {
            let heat = score.unwrap_or(0) as f64 / highest as f64;
            let score = figure_text(score);
            write!(out, "<td style=\"--heat:{heat:.2}\">{score}</td>")?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</table></div>")
}

fn write_map(out: &mut Formatter<'_>, map: &Map) -> fmt::Result {
    let (width, height) = (map.width(), map.height());
    write!(
        out,
        "<svg viewBox=\"0 0 {width} {height}\" role=\"img\" \
         aria-label=\"A map of {width} by {height} cells\"><path d=\""
    )?;
    for (y, row) in map.rows().enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|one, next| one == next) {
            if run[0] == Cell::Wall {
                write!(out, "M{x} {y}h{}v1H{x}", run.len())?;
            }
            x += run.len();
        }
    }
    write!(out, "\"/><g transform=\"translate(.5 .5)\">")?;
    for (Position { x, y }, cell) in map.cells() {
        let class = match cell {
            Cell::PowerPill => "power-pill",
            Cell::Fruit => "fruit",
            Cell::LambdaManStart => "lambda-man",
            Cell::GhostStart => "ghost",
            Cell::Wall | Cell::Empty | Cell::Pill => continue,
        };
        write!(
            out,
            "<circle class=\"{class}\" cx=\"{x}\" cy=\"{y}\" r=\".42\"/>"
        )?;
    }
    writeln!(out, "</g></svg>")
}
