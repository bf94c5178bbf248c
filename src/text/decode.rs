//! Text files as editors and Windows save them.

use crate::error::{Error, Result};

/// The text of a file, without a byte-order mark and with `\n` for every line ending.
pub fn text(bytes: &[u8]) -> Result<String> {
    let text = characters(bytes)?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// The text of a file in UTF-8 or UTF-16, with its line endings as they are.
pub fn characters(bytes: &[u8]) -> Result<String> {
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => match std::str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(fault) => {
                let line = 1 + memchr::memchr_iter(b'\n', &bytes[..fault.valid_up_to()]).count();
                return Err(Error::Invalid(format!(
                    "line {line} is not UTF-8 or UTF-16; save the file as UTF-8"
                )));
            }
        },
    };
    // Ctrl-Z is the end-of-file mark of old Windows tools.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\0']);
    // Russian in UTF-16 is valid UTF-8 too, with a control character in every other byte.
    let controls = text.bytes().filter(|byte| *byte < b'\t').count();
    if controls * 4 > text.len() {
        return Err(Error::invalid(
            "it is not text, or is UTF-16 with no byte-order mark; save the file as UTF-8",
        ));
    }
    Ok(text.to_owned())
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, rest) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>().ok();
    text.filter(|_| rest.is_empty())
        .ok_or_else(|| Error::invalid("it is neither UTF-8 nor whole UTF-16; save the file as UTF-8"))
}
