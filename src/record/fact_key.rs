//! Fact keys: the question that a fact answers, as `area.subject.property`.

use crate::error::{Error, Result};

const MAX_BYTES: usize = 200;

/// The key in its stored form, or a refusal with a key that would do.
pub fn parse(given: &str) -> Result<String> {
    let key = given.trim().to_lowercase();
    if key.len() > MAX_BYTES {
        return Err(Error::Invalid(format!(
            "fact_key is over the limit of {MAX_BYTES} characters; shorten it"
        )));
    }
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_';
    let is_level =
        |level: &str| level.starts_with(|c: char| c.is_ascii_alphanumeric()) && level.chars().all(allowed);
    let undated = without_dates(&key);
    let fault = if undated != key {
        "holds a date, so a later answer to the same question would not meet it (a period such as 2026-w41 is fine)"
    } else if !key.split('.').all(is_level) {
        "must be lower-case Latin letters, digits, `-` and `_`, in levels joined by dots"
    } else if !key.contains('.') {
        "needs at least two dotted levels"
    } else {
        return Ok(key);
    };
    Err(Error::Invalid(format!("fact_key `{given}` {fault}; try `{}`", suggestion(&undated))))
}

fn suggestion(key: &str) -> String {
    let words = key.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let levels: Vec<&str> =
        words.map(|word| word.trim_matches('-')).filter(|word| !word.is_empty()).collect();
    match levels[..] {
        [] => "area.subject.property".to_owned(),
        [only] => format!("{only}.subject.property"),
        _ => levels.join("."),
    }
}

/// Drops calendar days: `2026-10-05`, `05.10.2026`, `2026_10_05`, `20261005`.
fn without_dates(key: &str) -> String {
    const SHAPES: [&str; 4] = ["yyyy-mm-dd", "dd-mm-yyyy", "mm-dd-yyyy", "yyyymmdd"];
    let bytes = key.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    for start in (0..bytes.len()).filter(|&at| is_digit(at) && (at == 0 || !is_digit(at - 1))) {
        for shape in SHAPES {
            let end = start + shape.len();
            if !is_digit(end) && bytes.get(start..end).is_some_and(|found| is_day(found, shape)) {
                return without_dates(&format!("{}{}", &key[..start], &key[end..]));
            }
        }
    }
    key.to_owned()
}

fn is_day(found: &[u8], shape: &str) -> bool {
    let mut year = 0;
    let mut month = 0;
    let mut day = 0;
    for (&byte, part) in found.iter().zip(shape.chars()) {
        let number = match (part, byte) {
            ('-', b'-' | b'.' | b'_' | b'/') => continue,
            ('y', b'0'..=b'9') => &mut year,
            ('m', b'0'..=b'9') => &mut month,
            ('d', b'0'..=b'9') => &mut day,
            _ => return false,
        };
        *number = *number * 10 + u32::from(byte - b'0');
    }
    (1970..2200).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn case_is_normalised_and_periods_are_allowed() {
        assert_eq!(parse(" Deploy.Staging.Host ").unwrap(), "deploy.staging.host");
        for key in ["deploy.weekly-summary.2026-w41", "report.2026-q3", "billing.2026-10", "db.postgres.16"] {
            assert_eq!(parse(key).unwrap(), key);
        }
    }

    #[test]
    fn a_bad_key_is_refused_with_one_that_would_do() {
        for (given, suggested) in [
            ("deploy", "deploy.subject.property"),
            ("Review Rule", "review.rule"),
            ("deploy.status.2026-10-05", "deploy.status"),
            ("deploy.05.10.2026.status", "deploy.status"),
            ("deploy.status-20261005", "deploy.status"),
            ("выкатка.стенд", "area.subject.property"),
            ("deploy..host", "deploy.host"),
        ] {
            let message = parse(given).unwrap_err().to_string();
            assert!(message.ends_with(&format!("try `{suggested}`")), "{message}");
            assert!(parse(suggested).is_ok());
        }
    }
}
