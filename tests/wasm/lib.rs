//! A WebAssembly module that compiles a bot and plays a game. Requests and answers are JSON, and
//! pass through one buffer.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::{Context, Result};
use lambdaman_compiler::{Loader, Options, SourceFile};
use lambdaman_emulator::game::Settings;
use lambdaman_tooling::program::{Ghost, LambdaMan, gcc_text, read_map};
use lambdaman_tooling::setup::GameSetup;
use lambdaman_tooling::source::ProgramSource;
use serde::Deserialize;
use serde_json::{Value, json};

static BUFFER: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// The other fields are paths in `files`. Without a map, the bot is only compiled.
#[derive(Deserialize)]
struct Request {
    files: Files,
    bot: String,
    ghost: String,
    map: Option<String>,
}

/// Texts by their paths.
#[derive(Clone, Deserialize)]
struct Files(HashMap<String, String>);

impl Loader for Files {
    fn load(&self, beside: &str, path: &str) -> Result<Option<SourceFile>, String> {
        let mut parts = Vec::from_iter(beside.split('/'));
        parts.pop();
        for part in path.split('/') {
            match part {
                "." => {}
                ".." => _ = parts.pop(),
                _ => parts.push(part),
            }
        }
        let name = parts.join("/");
        Ok(self.0.get(&name).map(|text| SourceFile {
            name,
            text: text.clone(),
        }))
    }
}

fn play(request: &[u8]) -> Result<Value> {
    let Request {
        files,
        bot,
        ghost,
        map,
    } = serde_json::from_slice(request)?;
    let file = |name: &str| {
        files
            .load("", name)
            .ok()
            .flatten()
            .context("a file is missing")
    };
    let source = |name| file(name).map(|file| ProgramSource::new(file, files.clone()));
    let ghosts = vec![Ghost::build(&source(&ghost)?, |_, _| {})?];
    let lambda_man = LambdaMan::build(&source(&bot)?, &Options::default(), |_, _| {})?;
    let code = gcc_text(lambda_man.program.instructions());
    let Some(map_name) = map else {
        return Ok(json!({ "code": code }));
    };
    let setup = GameSetup {
        map: read_map(file(&map_name)?, |_, _| {})?,
        map_name,
        lambda_man,
        ghosts,
        settings: Settings::default(),
        max_cycles: None,
        until_tick: None,
    };
    let mut game = setup.game();
    game.finish();
    Ok(json!({ "code": code, "score": game.world().score(), "cycles": game.statistics().cycles }))
}

/// Gives the buffer that length, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn buffer(length: usize) -> *mut u8 {
    let mut buffer = BUFFER.lock().unwrap();
    buffer.resize(length, 0);
    buffer.as_mut_ptr()
}

/// Replaces the request in the buffer by its answer, and returns the length of that.
#[unsafe(no_mangle)]
extern "C" fn answer() -> usize {
    let mut buffer = BUFFER.lock().unwrap();
    let answer = play(&buffer).unwrap_or_else(|error| json!({ "error": format!("{error:#}") }));
    *buffer = answer.to_string().into_bytes();
    buffer.len()
}
