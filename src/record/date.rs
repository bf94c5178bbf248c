//! Calendar dates as people type them.

use chrono::{DateTime, Datelike, Days, Months, NaiveDate};

use crate::error::{Error, Result};

const YEARS: std::ops::RangeInclusive<i32> = 1970..=9000;
/// With a space for every separator.
const FORMATS: [&str; 6] = ["%Y %m %d", "%d %m %Y", "%d %B %Y", "%B %d %Y", "%Y %B %d", "%Y%m%d"];
const RUSSIAN_MONTHS: [(&str, &str); 12] = [
    ("янв", "jan"),
    ("фев", "feb"),
    ("мар", "mar"),
    ("апр", "apr"),
    ("ма", "may"),
    ("июн", "jun"),
    ("июл", "jul"),
    ("авг", "aug"),
    ("сен", "sep"),
    ("окт", "oct"),
    ("ноя", "nov"),
    ("дек", "dec"),
];

pub fn parse(given: &str, today: NaiveDate) -> Result<NaiveDate> {
    let text = given.trim().to_lowercase();
    let date = match text.as_str() {
        "today" | "сегодня" => Some(today),
        "tomorrow" | "завтра" => today.succ_opt(),
        "yesterday" | "вчера" => today.pred_opt(),
        "послезавтра" => today.checked_add_days(Days::new(2)),
        _ => match text.strip_prefix('+') {
            Some(offset) => after(offset, today),
            None => written(given.trim(), &text)?,
        },
    };
    date.filter(|date| YEARS.contains(&date.year())).ok_or_else(|| {
        Error::Invalid(format!("`{given}` is not a date; write 2027-01-15, 15.01.2027, tomorrow or +3d"))
    })
}

/// A date, or a time ago such as `3d`.
pub fn parse_past(given: &str, today: NaiveDate) -> Result<NaiveDate> {
    let text = given.trim().to_lowercase();
    let ago = text.trim_start_matches('-').trim_end_matches("ago").trim_end();
    let earlier = after(ago, today).and_then(|later| today.checked_sub_signed(later - today));
    match earlier {
        Some(date) => Ok(date),
        None => parse(given, today),
    }
}

fn after(offset: &str, today: NaiveDate) -> Option<NaiveDate> {
    let (count, unit) = offset.split_at(offset.find(|c: char| !c.is_ascii_digit())?);
    let count: u32 = count.parse().ok()?;
    match unit.trim() {
        "d" | "day" | "days" | "д" => today.checked_add_days(Days::new(count.into())),
        "w" | "week" | "weeks" | "н" => today.checked_add_days(Days::new(u64::from(count) * 7)),
        "m" | "month" | "months" | "м" => today.checked_add_months(Months::new(count)),
        _ => None,
    }
}

fn written(given: &str, text: &str) -> Result<Option<NaiveDate>> {
    if let Ok(time) = DateTime::parse_from_rfc3339(given) {
        return Ok(Some(time.date_naive()));
    }
    // Editors and spreadsheets add a time of day to a date.
    let day = match text.find(':').and_then(|colon| text[..colon].rfind([' ', 't'])) {
        Some(end) => &text[..end],
        None => text.trim_end_matches(['.', 'г', ' ']),
    };
    let words = day.split(['-', '.', '/', ' ', ',']).filter(|word| !word.is_empty());
    let plain = words.map(in_english).collect::<Vec<_>>().join(" ");
    let first = FORMATS.iter().find_map(|format| read(&plain, format));
    // Dots put the day first wherever they are used; slashes and hyphens do not settle it.
    let other = if day.contains('.') { None } else { read(&plain, "%m %d %Y") };
    match first.zip(other) {
        Some((one, other)) if one != other => {
            Err(Error::Invalid(format!("`{given}` is ambiguous; write {one} or {other}")))
        }
        _ => Ok(first.or(other)),
    }
}

fn read(text: &str, format: &str) -> Option<NaiveDate> {
    NaiveDate::parse_from_str(text, format).ok().filter(|date| YEARS.contains(&date.year()))
}

/// A Russian month by its English name, and "15th" as its number.
fn in_english(word: &str) -> &str {
    if let Some((_, english)) = RUSSIAN_MONTHS.iter().find(|(start, _)| word.starts_with(start)) {
        return english;
    }
    let number = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
    number.filter(|number| number.parse::<u8>().is_ok()).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(given: &str) -> Result<String> {
        parse(given, NaiveDate::from_ymd_opt(2027, 1, 12).unwrap()).map(|date| date.to_string())
    }

    #[test]
    fn spellings_of_one_day_agree() {
        let spellings = "2027-01-15|15.01.2027|15.1.2027|+3d|2027/1/15|15/01/2027|1/15/2027|15 Jan 2027|\
            January 15th, 2027|15 января 2027 г.|20270115|2027-01-15T23:00:00+03:00|2027-01-15 00:00:00|15-Jan-2027";
        for given in spellings.split('|') {
            assert_eq!(read(given).unwrap(), "2027-01-15", "{given}");
        }
        assert_eq!(read("Tomorrow").unwrap(), "2027-01-13");
        assert_eq!(read("02.03.2027").unwrap(), "2027-03-02");
        assert_eq!(read("June 3 2027").unwrap(), "2027-06-03");
    }

    #[test]
    fn an_ambiguous_or_impossible_date_is_refused() {
        assert!(read("02/03/2027").unwrap_err().to_string().contains("2027-03-02 or 2027-02-03"));
        for given in ["31.02.2027", "15.01.27", "friday", "+d", "+99999999999d", "", "15.01"] {
            assert!(read(given).is_err(), "{given}");
        }
    }
}
