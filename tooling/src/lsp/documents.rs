//! Handles the editor's notifications, which are mostly about its documents.

use anyhow::{Context, Result};
use lambdaman_compiler::Language;
use lsp_server::Notification;
use lsp_types::notification::{self as notifications};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams,
};
use serde_json::from_value;

use super::Server;
use super::position::Lines;
use super::workspace::Document;

impl Server {
    pub(super) fn notification(
        &mut self,
        Notification { method, params }: Notification,
    ) -> Result<()> {
        use notifications::*;
        let changed = match &*method {
            DidOpenTextDocument::METHOD => Some(self.open(from_value(params)?)),
            DidChangeTextDocument::METHOD => Some(self.change(from_value(params)?)?),
            DidCloseTextDocument::METHOD => self.close(from_value(params)?).map(|()| None)?,
            DidChangeWorkspaceFolders::METHOD => {
                self.change_folders(from_value(params)?);
                None
            }
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => None,
            Cancel::METHOD => {
                self.cancel_hints(&from_value(params["id"].clone())?);
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.diagnostics
            .mark_stale(changed, self.workspace.documents.keys());
        Ok(())
    }

    fn open(
        &mut self,
        DidOpenTextDocumentParams {
            text_document: item,
        }: DidOpenTextDocumentParams,
    ) -> String {
        // A document that has never been saved has no extension to tell its language.
        let name = self
            .workspace
            .name(&item.uri)
            .unwrap_or_else(|_| match &*item.language_id {
                _ if Language::of_name(item.uri.path()).is_some() => item.uri.to_string(),
                "javascript" => format!("{}.js", item.uri),
                id @ ("gasm" | "gcc" | "ghc") => format!("{}.{id}", item.uri),
                _ => format!("{}.lm", item.uri),
            });
        self.workspace.set_text(&name, &item.text);
        let document = Document {
            uri: item.uri,
            version: item.version,
            has_crlf: item.text.contains("\r\n"),
        };
        self.workspace.documents.insert(name.clone(), document);
        name
    }

    fn change(&mut self, parameters: DidChangeTextDocumentParams) -> Result<String> {
        let name = self.workspace.name(&parameters.text_document.uri)?;
        for change in parameters.content_changes {
            let document = self
                .workspace
                .documents
                .get_mut(&name)
                .with_context(|| format!("{name} is not open"))?;
            document.version = parameters.text_document.version;
            let mut text = change.text;
            if let Some(range) = change.range {
                let old = &self.workspace.files.texts[&name];
                let bytes = Lines::new(old).bytes(range);
                text = [&old[..bytes.start], &text, &old[bytes.end..]].concat();
            } else {
                document.has_crlf = text.contains("\r\n");
            }
            self.workspace.set_text(&name, &text);
        }
        Ok(name)
    }

    fn close(&mut self, parameters: DidCloseTextDocumentParams) -> Result<()> {
        let name = self.workspace.name(&parameters.text_document.uri)?;
        self.workspace.close(&name);
        self.hints.forget(&name);
        let changes = self
            .diagnostics
            .forget(&self.workspace, &name, parameters.text_document.uri);
        self.publish(changes);
        Ok(())
    }

    fn change_folders(
        &mut self,
        DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams,
    ) {
        let host = &self.workspace.files.host;
        let [added, removed] = [event.added, event.removed].map(|folders| {
            Vec::from_iter(
                folders
                    .iter()
                    .filter_map(|folder| host.name_of_uri(&folder.uri)),
            )
        });
        self.workspace
            .folders
            .retain(|folder| !removed.contains(folder));
        self.workspace.folders.extend(added);
    }
}
