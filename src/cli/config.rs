use clap::Args;
use serde_json::json;

use super::Context;
use super::output::FAINT;
use crate::config::{Config, PERSONS_SETTINGS, SETTINGS};
use crate::error::{Error, Result};
use crate::record::unknown_word;
use crate::text::plain;
use crate::text::plain::one_line;

#[derive(Args)]
#[command(
    override_usage = "okaeri config [get|set] [KEY [VALUE]]",
    after_help = "Example:\n  okaeri config gate thorough"
)]
pub struct Settings {
    /// A setting to show, then a value to give it
    #[arg(value_name = "KEY [VALUE]")]
    words: Vec<String>,
}

impl Settings {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let path = context.environment.home.config();
        let out = &context.out;
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let key = match words[..] {
            [] | ["show" | "list"] => None,
            ["get", key] | [key] => Some(plain::key(key)),
            ["set", _] => return Err(Error::invalid("give the value too, as in `okaeri config gate off`")),
            ["set", key, value] | [key, value] => Some(set(context, key, value)?),
            _ => {
                return Err(Error::invalid("give one setting and one value, as in `okaeri config gate off`"));
            }
        };
        let values = json!(Config::load(&path));
        let plain = |key: &str| {
            one_line(&values[key].as_str().map_or(values[key].to_string().replace("null", ""), str::to_owned))
        };
        match key {
            Some(key) if values.get(&key).is_none() => {
                Err(unknown_word("setting", &key, &SETTINGS.map(|(name, _)| name)))
            }
            Some(key) => out.either(|| Ok(json!({&key: values[&key]})), || out.line(plain(&key))),
            None => out.either(
                || Ok(values.clone()),
                || {
                    SETTINGS.iter().for_each(|(key, about)| {
                        out.line(format!("{key:20}{:10}{}", plain(key), out.paint(FAINT, about)))
                    });
                    out.line(format!("\nThey are kept in {}.", path.display()));
                },
            ),
        }
    }
}

/// Returns the key as it is spelled in the file.
fn set(context: &Context, given: &str, value: &str) -> Result<String> {
    let key = plain::key(given);
    if context.is_in_agent && PERSONS_SETTINGS.contains(&key.as_str()) {
        return Err(Error::Invalid(format!("only the human can set `{key}`, in their own terminal")));
    }
    Config::save(&context.environment.home.config(), given, value)?;
    if key == "learn_daily" && context.environment.config().learn_daily {
        super::output::complain(&super::learn::daily_notice(context));
    }
    Ok(key)
}
