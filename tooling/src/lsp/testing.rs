//! Puts a code lens on each test, and runs the test when it is chosen.

use anyhow::{Context, Result, ensure};
use lambdaman_compiler::Options;
use lsp_server::Request;
use lsp_types::notification::ShowMessage;
use lsp_types::{
    CodeLens, CodeLensParams, Command, ExecuteCommandParams, MessageType, ShowMessageParams, Url,
};
use serde::Deserialize;
use serde_json::json;

use super::Server;
use super::workspace::Workspace;
use crate::source::ProgramSource;
use crate::testing::{DEFAULT_MAX_CYCLES, Tester};
use crate::text::counted;

/// Its arguments are the URI of a document and the name of a test.
pub(super) const COMMAND: &str = "lman.runTest";

pub(super) fn code_lenses(
    workspace: &mut Workspace,
    parameters: CodeLensParams,
) -> Result<Vec<CodeLens>> {
    let uri = parameters.text_document.uri;
    let Some(view) = workspace.view(&uri)? else {
        return Ok(Vec::new());
    };
    let lines = view.lines();
    let lenses = view.tests().map(|(name, span)| CodeLens {
        range: lines.range(span.bytes().start..lines.line_end(span.bytes().start)),
        command: Some(Command::new(
            "Run test".into(),
            COMMAND.into(),
            Some(vec![json!(uri), json!(name)]),
        )),
        data: None,
    });
    Ok(lenses.collect())
}

impl Server {
    /// Shows the result as a message, and answers whether the test has passed.
    pub(super) fn run_test(&mut self, request: &Request) -> Result<()> {
        let parameters = ExecuteCommandParams::deserialize(&request.params)?;
        ensure!(
            parameters.command == COMMAND,
            "unknown command `{}`",
            parameters.command
        );
        let (uri, name): (Url, String) = serde_json::from_value(parameters.arguments.into())?;
        let files = self.workspace.files.clone();
        let file = files
            .read(&self.workspace.name(&uri)?)
            .with_context(|| format!("cannot read {uri}"))?;
        let (source, id) = (ProgramSource::new(file, files), request.id.clone());
        self.start(
            move || run(&source, &name),
            move |server, result| {
                let (typ, message) = match &result {
                    Ok(message) => (MessageType::INFO, message.clone()),
                    Err(error) => (MessageType::ERROR, format!("{error:#}")),
                };
                server.notify::<ShowMessage>(ShowMessageParams { typ, message });
                server.respond(&id, result.is_ok());
            },
        );
        Ok(())
    }
}

/// What to say of a test that passes. Namesakes run too.
fn run(source: &ProgramSource, name: &str) -> Result<String> {
    let tester = Tester {
        filter: name,
        max_cycles: DEFAULT_MAX_CYCLES,
        options: Options::default(),
        colour: false,
        warn: |_, _| {},
    };
    let mut passed = None;
    tester.run(source, |result| {
        if result.name == name {
            let cycles = result
                .verdict
                .map_err(|report| anyhow::anyhow!("Failed: {name}\n{report}"))?;
            passed = Some(format!("Passed: {name} ({})", counted(cycles, "cycle")));
        }
        Ok(())
    })?;
    passed.with_context(|| format!("there is no test `{name}`"))
}
