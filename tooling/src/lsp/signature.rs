//! Shows the operands of the call that the cursor is in.

use anyhow::Result;
use lsp_types::{
    Documentation, ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation,
    TextDocumentPositionParams,
};

use super::context::Context;
use super::hover::prose;
use super::workspace::Workspace;
use crate::documentation::Entry;

pub(super) fn help(
    workspace: &mut Workspace,
    place: TextDocumentPositionParams,
) -> Result<Option<SignatureHelp>> {
    Ok(workspace.view_at(&place)?.and_then(|(view, offset)| {
        let context = Context::at(&view, offset);
        let call = context.calls.iter().rfind(|call| call.head.is_some())?;
        let entry = context.entry(&view, call.head.clone()?)?;
        (!entry.signatures.is_empty()).then(|| of_call(&entry, call.position - 1))
    }))
}

fn of_call(entry: &Entry, position: usize) -> SignatureHelp {
    let signature = |operands: &Vec<String>| {
        let (label, places) = entry.call(operands);
        let units = |offset: usize| label[..offset].encode_utf16().count() as u32;
        let parameters = places.iter().map(|bytes| ParameterInformation {
            label: ParameterLabel::LabelOffsets([units(bytes.start), units(bytes.end)]),
            documentation: None,
        });
        // The item before an ellipsis stands for all from there on.
        let repeated = operands.iter().position(|operand| operand == "...");
        SignatureInformation {
            parameters: Some(parameters.collect()),
            active_parameter: Some(
                repeated.map_or(position, |dots| position.min(dots.saturating_sub(1))) as u32,
            ),
            documentation: Some(Documentation::MarkupContent(prose(entry))),
            label,
        }
    };
    let signatures = Vec::from_iter(entry.signatures.iter().map(signature));
    let has_room = |(signature, operands): (&SignatureInformation, &Vec<_>)| {
        signature.active_parameter < Some(operands.len() as u32)
    };
    let active = signatures
        .iter()
        .zip(&entry.signatures)
        .position(has_room)
        .unwrap_or(0);
    SignatureHelp {
        active_signature: Some(active as u32),
        active_parameter: signatures[active].active_parameter,
        signatures,
    }
}
