//! Turns bytes into text, however an editor saved them.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Decodes UTF-8 or UTF-16, and any stray bytes as Windows-1252. Every line ends in `\n` afterwards.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let mut text = match utf16_of(bytes) {
        Some(encoding) => encoding.decode_with_bom_removal(bytes).0.into_owned(),
        None => utf8_or_windows_1252(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)),
    };
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // DOS tools end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\x1a').len());
    text
}

/// Whether decoded bytes were no text at all. A stray zero in a comment is not enough.
pub(super) fn is_binary(text: &str) -> bool {
    let start = text.chars().take(1024);
    start.filter(|&character| character == '\0').count() >= 4
}

/// Goes by the byte order mark, or else by the zero byte that an ASCII character has in UTF-16.
pub(super) fn utf16_of(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn utf8_or_windows_1252(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_gives_the_same_text() {
        for bytes in [
            &b"a\xc3\xa9\n"[..],
            b"\xef\xbb\xbfa\xc3\xa9\r\n",
            b"a\xe9\r\x1a",
            b"\xff\xfea\0\xe9\0\r\0\n\0",
            b"\xfe\xff\0a\0\xe9\0\n",
            b"a\0\xe9\0\n\0",
        ] {
            assert_eq!(decode(bytes), "a\u{e9}\n", "{bytes:?}");
        }
    }
}
