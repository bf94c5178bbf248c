//! Secrets that are known by their own shape.

use std::sync::OnceLock;

use regex_lite::Regex;

use super::{Found, Present, is_stand_in};

/// The pattern is matched where a keyword stands, and compiled only when one does: compiling
/// them all would cost a hook more than the rest of its work. Group 1, if any, is the secret.
struct Shape {
    rule: &'static str,
    keywords: &'static [&'static str],
    pattern: &'static str,
}

const fn shape(rule: &'static str, keywords: &'static [&'static str], pattern: &'static str) -> Shape {
    Shape { rule, keywords, pattern }
}

/// Patterns are open-ended (`+`) and short keys are ruled out by this length instead, because
/// counted repetition makes a regex many times larger.
const MIN_KEY_BYTES: usize = 20;
const KEY: &str = r"[\w-]+";
const DOTTED_KEY: &str = r"[\w.-]*[\w-]";

const KEYS: [Shape; 42] = [
    shape("alibaba-key", &["LTAI"], r"LTAI[A-Za-z0-9]+\b"),
    shape("meta-token", &["EAAC", "EAAM"], r"EAA[A-Za-z0-9]+\b"),
    shape("brevo-key", &["xkeysib-"], KEY),
    shape("pulumi-token", &["pul-"], r"pul-[0-9a-f]+\b"),
    shape("prefect-key", &["pnu_"], KEY),
    shape("jwt", &["ZXlK"], r"[\w+/-]+=*"),
    shape("anthropic-key", &["sk-ant-"], KEY),
    shape("openai-key", &["sk-"], KEY),
    shape("aws-key", &["AKIA", "ASIA", "ABIA", "ACCA"], r"[A-Z0-9]+\b"),
    shape("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], KEY),
    shape(
        "gitlab-token",
        &["glpat-", "glrt-", "gldt-", "glptt-", "glcbt-", "glimt-", "glagent-", "gloas-"],
        DOTTED_KEY,
    ),
    shape(
        "slack-token",
        &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe", "xoxc-", "xapp-"],
        DOTTED_KEY,
    ),
    shape("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], KEY),
    shape("google-key", &["AIza", "GOCSPX-", "ya29.", "1//0"], r"[\w./-]*[\w-]"),
    shape("yandex-token", &["y0_", "y1_", "AQVN", "t1.9eu", "YCAJ"], DOTTED_KEY),
    shape("vk-token", &["vk1.a."], DOTTED_KEY),
    shape("npm-token", &["npm_"], r"npm_[A-Za-z0-9]+\b"),
    shape("pypi-token", &["pypi-Ag"], KEY),
    shape("huggingface-token", &["hf_"], r"hf_[A-Za-z0-9]+\b"),
    shape("sendgrid-key", &["SG."], r"SG\.[\w-]+\.[\w-]+"),
    shape("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], KEY),
    shape("docker-token", &["dckr_pat_", "dckr_oat_"], KEY),
    shape("vault-token", &["hvs.", "hvb."], DOTTED_KEY),
    shape("shopify-token", &["shpat_", "shpss_", "shpca_", "shppa_"], KEY),
    shape("groq-key", &["gsk_"], KEY),
    shape("xai-key", &["xai-"], KEY),
    shape("perplexity-key", &["pplx-"], KEY),
    shape("replicate-token", &["r8_"], KEY),
    shape("linear-key", &["lin_api_"], KEY),
    shape("notion-token", &["ntn_"], KEY),
    shape("atlassian-token", &["ATATT"], r"[\w=-]+"),
    shape("grafana-token", &["glsa_", "glc_"], r"[\w+/=-]+"),
    shape("sentry-token", &["sntrys_", "sntryu_"], r"[\w+/=-]+"),
    shape("supabase-key", &["sbp_", "sb_secret_"], KEY),
    shape("doppler-token", &["dp.pt.", "dp.st."], DOTTED_KEY),
    shape("databricks-token", &["dapi"], r"dapi[0-9a-f]+\b"),
    shape("postman-key", &["PMAK-"], KEY),
    shape("tailscale-key", &["tskey-"], KEY),
    shape("twilio-key", &["SK"], r"SK[0-9a-f]+\b"),
    shape("age-key", &["AGE-SECRET-KEY-"], KEY),
    shape("okaeri-token", &["okt_"], KEY),
    shape("jwt", &["eyJ"], r"eyJ[\w-]+=*\.[\w-]+=*\.[\w-]*"),
];

/// Secrets that are known by what stands before them.
const SETTINGS: [Shape; 12] = [
    shape(
        "password",
        &["echo "],
        r#"echo +(?:-n +)?["']?([^\s"'|]+)["']? *\| *(?:sudo -S|[^|\n]* --password-stdin)"#,
    ),
    shape("password", &["sqlplus "], r"sqlplus +(?:-\w+ +)*\w+/([^\s@]+)"),
    shape("password", &["htpasswd -"], r#"htpasswd -[a-zA-Z]*b[a-zA-Z]* +\S+ +\S+ +["']?([^\s"'`]+)"#),
    shape("password", &["auth=("], r#"auth=\( *["'][^"'\n]+["'] *, *["']([^"'\n]+)"#),
    shape("webhook-url", &["webhook.office.com/"], r"[\w.]+/webhookb2/([\w@/-]+)"),
    shape("connection-string", &["://"], r#"://[^\s:/@"']*:([^\s/@"\d][^\s",]*|[^\s/"]+)@[\w\[$<{]"#),
    shape("url-token", &["://"], r"://([\w-]{24}[\w-]*)@"),
    shape("webhook-url", &["hooks.slack.com/", "discord.com/api/webhooks/"], r"[\w./]+/([\w-]{20}[\w-]*)"),
    shape(
        "authorization",
        &["Bearer ", "bearer ", "Basic ", "OAuth "],
        r"\w+ +([\w.~+/-]{11}[\w.~+/-]*[\w+/]=*)",
    ),
    shape("password", &["curl "], r#"curl (?:\\\n|[^\n])*?(?:-u|--user) *["']?[^\s:]+:["']?([^\s"']+)"#),
    shape("password", &["mysql", "sshpass"], r#"(?:mysql\w* (?:[^\n]*? )?-p|sshpass -p *)["']?([^\s"'`]+)"#),
    shape("password", &["IDENTIFIED BY ", "identified by "], r#"\w+ \w+ ['"]([^'"\n]+)"#),
];

/// No key is longer, and the bound keeps the work linear in the text.
const REACH_BYTES: usize = 16 * 1024;
const SETTING_REACH_BYTES: usize = 600;

pub fn find(present: &Present, found: &mut Vec<Found>) {
    let text = present.text;
    static COMPILED: [OnceLock<Regex>; KEYS.len() + SETTINGS.len()] = [const { OnceLock::new() }; _];
    if present.holds("-----BEGIN ") {
        private_keys(text, found);
    }
    if present.holds("kind: Secret") {
        kubernetes_secrets(text, found);
    }
    if present.holds(":A") {
        telegram_tokens(text, found);
    }
    for (number, (shape, compiled)) in KEYS.iter().chain(&SETTINGS).zip(&COMPILED).enumerate() {
        let is_key = number < KEYS.len();
        for keyword in shape.keywords.iter().filter(|keyword| present.holds(keyword)) {
            let mut done = 0;
            for (start, _) in text.match_indices(keyword) {
                if start < done || (is_key && !starts_word(text, start)) {
                    continue;
                }
                let reach = if is_key { REACH_BYTES } else { SETTING_REACH_BYTES };
                let rest = &text[start..text.floor_char_boundary(start + reach)];
                // Most URLs hold no credentials, and need no regex to tell.
                if *keyword == "://"
                    && !rest.split(char::is_whitespace).next().is_some_and(|url| url.contains('@'))
                {
                    continue;
                }
                let regex = compiled.get_or_init(|| {
                    Regex::new(&format!("^(?:{})", shape.pattern)).expect("a tested pattern")
                });
                let Some(secret) = regex.captures(rest).and_then(|groups| groups.get(1).or(groups.get(0)))
                else {
                    continue;
                };
                done = start + secret.end();
                if is_secret(shape, secret.as_str(), is_key.then_some(keyword)) {
                    found.push((start + secret.start()..done, shape.rule));
                }
            }
        }
    }
}

/// In pasted JSON or a URL, a key can follow an escape such as `\n` or `%3D`.
fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', b'n' | b't' | b'r'] | [.., b'%', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

fn is_secret(shape: &Shape, value: &str, prefix: Option<&str>) -> bool {
    let has = |text: &str, class: fn(&u8) -> bool| text.as_bytes().iter().any(class);
    let is_mixed = |text: &str| {
        has(text, u8::is_ascii_digit)
            || (has(text, u8::is_ascii_lowercase) && has(&text[1..], u8::is_ascii_uppercase))
    };
    match prefix {
        // `sk-learn-compatible-estimator` is words; a key has a long unbroken run or mixed case.
        Some(prefix) => {
            let rest = value.get(prefix.len()..).unwrap_or_default();
            let has_run = rest.split(['-', '_', '.']).any(|run| run.len() >= 16);
            let is_mask = rest.bytes().rev().take(12).all(|byte| b"xX.".contains(&byte));
            value.len() >= MIN_KEY_BYTES
                && !is_mask
                && (has_run || (has(rest, u8::is_ascii_uppercase) && is_mixed(rest)))
        }
        // "Basic CondenseSession test" is words.
        None if shape.rule == "authorization" => {
            let is_words = value.split(char::is_uppercase).skip(1).all(|word| word.len() > 2)
                && value.chars().all(char::is_alphabetic);
            !is_stand_in(value) && is_mixed(value) && !is_words
        }
        None => {
            !is_stand_in(value)
                && !["password", "pass", "pwd", "token", "пароль"]
                    .contains(&value.to_lowercase().trim_end_matches('>'))
        }
    }
}

/// From the opening line to the closing one, or over the key material if the block was cut short.
fn private_keys(text: &str, found: &mut Vec<Found>) {
    let mut done = 0;
    for (start, _) in text.match_indices("-----BEGIN ") {
        if start < done {
            continue;
        }
        let rest = &text[start..text.floor_char_boundary(start + REACH_BYTES)];
        let Some((label, _)) = rest[5..].split_once("-----") else {
            continue;
        };
        if label.len() > 60 || !label.contains("PRIVATE KEY") {
            continue;
        }
        let (header, body) = rest.split_at(label.len() + 10);
        let closed = body.find("-----END ").and_then(|end| Some(end + 14 + body[end + 9..].find("-----")?));
        let is_material = |word: &&str| {
            word.trim().is_empty()
                || (word.len() >= 16
                    && word.trim().bytes().all(|b| b.is_ascii_alphanumeric() || b"+/=\\".contains(&b)))
        };
        let material =
            || body.split_inclusive(char::is_whitespace).take_while(is_material).map(str::len).sum();
        let length = closed.unwrap_or_else(material);
        if !body[..length].trim().is_empty() {
            done = start + header.len() + body[..length].trim_end().len();
            found.push((start..done, "private-key"));
        }
    }
}

/// The bot's number, a colon, and 35 characters that start with `A`.
fn telegram_tokens(text: &str, found: &mut Vec<Found>) {
    for (colon, _) in text.match_indices(":A") {
        let digits = text[..colon].bytes().rev().take_while(u8::is_ascii_digit).count();
        let key = text[colon + 1..]
            .bytes()
            .take(64)
            .take_while(|b| b.is_ascii_alphanumeric() || b"-_".contains(b))
            .count();
        if digits >= 6 && key >= 30 {
            found.push((colon - digits..colon + 1 + key, "telegram-token"));
        }
    }
}

/// Every value under `data` or `stringData`, in each YAML document that is a Secret.
fn kubernetes_secrets(text: &str, found: &mut Vec<Found>) {
    for document in
        text.split("\n---").filter(|document| document.lines().any(|line| line.trim() == "kind: Secret"))
    {
        let mut data_indent = None;
        for line in document.lines().filter(|line| !line.trim().is_empty()) {
            let indent = line.len() - line.trim_start().len();
            data_indent = data_indent.filter(|own| indent > *own);
            if ["data:", "stringData:"].contains(&line.trim()) {
                data_indent = Some(indent);
            } else if data_indent.is_some() {
                let value =
                    line.split_once(": ").map_or(line, |(_, value)| value).trim().trim_matches(['"', '\'']);
                if value.len() >= 4 && !value.starts_with('#') && !value.ends_with(':') && !is_stand_in(value)
                {
                    let at = value.as_ptr() as usize - text.as_ptr() as usize;
                    found.push((at..at + value.len(), "kubernetes-secret"));
                }
            }
        }
    }
}
