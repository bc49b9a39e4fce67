//! The language server. It turns messages into messages, and `cli` carries them.
//!
//! Nothing is incremental: a file is analysed afresh, just as by `lman check`, whenever its text or
//! that of an import has changed. Slower work, which compiles or runs code, is handed out as [`Job`]s.

mod capabilities;
mod completion;
mod context;
mod diagnostics;
mod documents;
mod fixes;
mod formatting;
mod highlighting;
mod hints;
mod host;
mod hover;
mod imports;
mod navigation;
mod position;
mod rename;
mod signature;
mod symbols;
mod testing;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::request::{self as requests, Request as _};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::diagnostics::Diagnostics;
use self::hints::Hints;
pub use self::host::Host;
use self::workspace::Workspace;

/// Work for another thread. Its result goes to [`Server::finish`].
pub type Job = Box<dyn FnOnce() -> Finished + Send>;

/// What remains to be done once a job has run.
pub struct Finished(Box<dyn FnOnce(&mut Server) + Send>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Uninitialised,
    Running,
    ShutDown,
}

pub struct Server {
    /// The messages to send, in order.
    pub outbox: Vec<Message>,
    /// The jobs to start.
    pub jobs: Vec<Job>,
    /// Set once the editor has asked the server to exit, to whether it shut it down first.
    pub exit: Option<bool>,
    phase: Phase,
    /// The editor's capabilities.
    client: Value,
    workspace: Workspace,
    diagnostics: Diagnostics,
    hints: Hints,
}

impl Server {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self {
            outbox: Vec::new(),
            jobs: Vec::new(),
            exit: None,
            phase: Phase::Uninitialised,
            client: Value::Null,
            workspace: Workspace::new(host),
            diagnostics: Diagnostics::default(),
            hints: Hints::default(),
        }
    }

    pub fn handle(&mut self, message: Message) {
        match message {
            Message::Request(request) => self.request(request),
            Message::Notification(Notification { method, .. }) if method == "exit" => {
                self.exit = Some(self.phase == Phase::ShutDown);
            }
            Message::Notification(notification) if self.phase == Phase::Running => {
                let method = notification.method.clone();
                if let Err(error) = guarded(|| self.notification(notification)) {
                    self.log(format!("{method}: {error:#}"));
                }
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
    }

    pub fn finish(&mut self, finished: Finished) {
        finished.0(self);
    }

    fn request(&mut self, request: Request) {
        let id = request.id.clone();
        let is_initialisation = request.method == requests::Initialize::METHOD;
        let (code, message) = match self.phase {
            Phase::Uninitialised if !is_initialisation => (
                ErrorCode::ServerNotInitialized,
                "`initialize` must come first".into(),
            ),
            Phase::Running if is_initialisation => (
                ErrorCode::InvalidRequest,
                "the server is initialised already".into(),
            ),
            Phase::ShutDown => (
                ErrorCode::InvalidRequest,
                "the server has been shut down".into(),
            ),
            _ => match guarded(|| self.dispatch(&request)) {
                Ok(true) => return,
                Ok(false) => (
                    ErrorCode::MethodNotFound,
                    format!("unknown method `{}`", request.method),
                ),
                Err(error) if error.is::<serde_json::Error>() => {
                    (ErrorCode::InvalidParams, error.to_string())
                }
                Err(error) => (ErrorCode::RequestFailed, format!("{error:#}")),
            },
        };
        self.outbox
            .push(Response::new_err(id, code as i32, message).into());
    }

    /// Answers a request, now or later. Gives false if its method is unknown.
    fn dispatch(&mut self, request: &Request) -> Result<bool> {
        use requests::*;
        match &*request.method {
            Initialize::METHOD => self.initialise(request),
            Shutdown::METHOD => {
                self.phase = Phase::ShutDown;
                self.respond(&request.id, ());
                Ok(())
            }
            CodeActionRequest::METHOD => self.answer(request, fixes::code_actions),
            CodeLensRequest::METHOD => self.answer(request, testing::code_lenses),
            Completion::METHOD => self.answer(request, completion::complete),
            DocumentHighlightRequest::METHOD => self.answer(request, navigation::highlights),
            DocumentSymbolRequest::METHOD => self.answer(request, symbols::of_document),
            ExecuteCommand::METHOD => self.run_test(request),
            Formatting::METHOD => self.answer(request, formatting::edits),
            GotoDefinition::METHOD => self.answer(request, navigation::definition),
            HoverRequest::METHOD => self.answer(request, hover::hover),
            InlayHintRequest::METHOD => self.inlay_hints(request),
            PrepareRenameRequest::METHOD => self.answer(request, rename::prepare),
            References::METHOD => self.answer(request, navigation::references),
            Rename::METHOD => self.answer(request, rename::rename),
            SemanticTokensFullRequest::METHOD => self.answer(request, highlighting::tokens),
            SignatureHelpRequest::METHOD => self.answer(request, signature::help),
            WorkspaceSymbolRequest::METHOD => self.answer(request, symbols::of_workspace),
            _ => return Ok(false),
        }?;
        Ok(true)
    }

    fn initialise(&mut self, request: &Request) -> Result<()> {
        let parameters = &request.params;
        let folders = parameters["workspaceFolders"]
            .as_array()
            .into_iter()
            .flatten();
        let uris = folders
            .map(|folder| &folder["uri"])
            .chain([&parameters["rootUri"]]);
        let host = &self.workspace.files.host;
        let names = uris.filter_map(|uri| host.name_of_uri(&uri.as_str()?.parse().ok()?));
        self.workspace.folders = names.collect();
        self.workspace.folders.dedup();
        (self.client, self.phase) = (parameters["capabilities"].clone(), Phase::Running);
        self.respond(&request.id, capabilities::announcement());
        Ok(())
    }

    fn answer<P: DeserializeOwned, R: Serialize>(
        &mut self,
        request: &Request,
        handler: fn(&mut Workspace, P) -> Result<R>,
    ) -> Result<()> {
        let result = handler(&mut self.workspace, P::deserialize(&request.params)?)?;
        self.respond(&request.id, result);
        Ok(())
    }

    fn respond(&mut self, id: &RequestId, result: impl Serialize) {
        self.outbox
            .push(Response::new_ok(id.clone(), result).into());
    }

    fn notify<N: lsp_types::notification::Notification>(&mut self, parameters: N::Params) {
        self.outbox
            .push(Notification::new(N::METHOD.into(), parameters).into());
    }

    fn log(&mut self, message: String) {
        let typ = lsp_types::MessageType::WARNING;
        self.notify::<lsp_types::notification::LogMessage>(lsp_types::LogMessageParams {
            typ,
            message,
        });
    }

    /// Hands out `work`, and later gives its result to `then`.
    fn start<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, Result<T>) + Send + 'static,
    ) {
        self.jobs.push(Box::new(|| {
            let result = guarded(work);
            Finished(Box::new(|server| then(server, result)))
        }));
    }
}

/// Turns a panic into an error, so that a fault of ours costs one answer and not the whole server.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("an internal error in lman")))
}
