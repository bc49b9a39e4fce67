//! The language server's messages, on standard input and output.
//!
//! `lsp_server`'s own reader stops at the first malformed message, and allocates whatever length a
//! header claims.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result};
use lsp_server::{ErrorCode, Message};
use serde::Deserialize;
use serde_json::{Value, json};

use super::streams::print_styled;

const MAX_MESSAGE_BYTES: u64 = 256 << 20;
const MAX_HEADER_BYTES: u64 = 4096;

/// A message, or else the error response for what came in its place.
pub(crate) type Incoming = Result<Message, Value>;

/// Gives `None` at the end of the input.
pub(crate) fn read_message() -> Option<Incoming> {
    let mut input = io::stdin().lock();
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        (&mut input)
            .take(MAX_HEADER_BYTES)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).to_lowercase();
        // Whatever precedes the header is the rest of a message with a wrong length.
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, digits)), _) => {
                length = digits
                    .trim()
                    .parse()
                    .ok()
                    .filter(|&bytes| bytes <= MAX_MESSAGE_BYTES)
            }
            (None, Some(length)) if line.trim().is_empty() => break length,
            (None, _) => {}
        }
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    let refusal = |id: &Value, code: ErrorCode, message: String| json!({ "id": id, "error": { "code": code as i32, "message": message } });
    Some(match serde_json::from_slice::<Value>(&body) {
        Err(error) => Err(refusal(
            &Value::Null,
            ErrorCode::ParseError,
            error.to_string(),
        )),
        Ok(value) => match Message::deserialize(&value) {
            Ok(message)
                if value["id"].is_null() || !matches!(message, Message::Notification(_)) =>
            {
                Ok(message)
            }
            _ => Err(refusal(
                &value["id"],
                ErrorCode::InvalidRequest,
                "this is not a request".into(),
            )),
        },
    })
}

pub(crate) fn write_message(message: impl serde::Serialize) -> Result<()> {
    let mut value = serde_json::to_value(message).context("cannot encode a message")?;
    value["jsonrpc"] = "2.0".into();
    let body = value.to_string();
    print_styled(&format!("Content-Length: {}\r\n\r\n{body}", body.len()))
}
