//! Secrets are assembled here at run time, so that no scanner finds one in the repository.

use super::{clean, redact};

const ALNUM: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const HEX: &str = "0123456789abcdef";

fn random(rng: &mut fastrand::Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| rng.choice(alphabet.chars().collect::<Vec<_>>()).unwrap()).collect()
}

#[test]
fn provider_keys_are_replaced_and_their_rule_is_named() {
    let mut rng = fastrand::Rng::with_seed(1);
    let keys = "anthropic-key sk-ant-api03- 90, openai-key sk- 48, openai-key sk-proj- 100, aws-key AKIA U16, \
        aws-key ASIA U16, github-token ghp_ 36, github-token ghs_ 36, github-token github_pat_ 82, \
        gitlab-token glpat- 20, slack-token xoxb-1234567890-1234567890- 24, slack-token xapp-1-A1- 40, \
        stripe-key sk_live_ 24, stripe-key whsec_ 32, google-key AIza 35, google-key GOCSPX- 28, \
        google-key ya29. 80, yandex-token y0_ 55, yandex-token AQVN 36, vk-token vk1.a. 80, npm-token npm_ 36, \
        pypi-token pypi-AgEIcHlwaS5vcmc 60, huggingface-token hf_ 34, sendgrid-key SG.abcDEF1234567890abcDEF. 43, \
        digitalocean-token dop_v1_ H64, docker-token dckr_pat_ 27, vault-token hvs. 90, shopify-token shpat_ H32, \
        groq-key gsk_ 52, xai-key xai- 80, perplexity-key pplx- 48, replicate-token r8_ 37, linear-key lin_api_ 40, \
        notion-token ntn_ 46, atlassian-token ATATT3 100, grafana-token glsa_ 40, sentry-token sntrys_ 80, \
        supabase-key sbp_ H40, doppler-token dp.pt. 43, databricks-token dapi H32, postman-key PMAK- H58, \
        tailscale-key tskey-auth- 40, twilio-key SK H32, age-key AGE-SECRET-KEY-1 U58, okaeri-token okt_ 40, \
        jwt eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0. 43, telegram-token 1234567890:AA 33";
    for key in keys.split(',') {
        let [rule, prefix, body] = key.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{key}") };
        let alphabet = [("U", UPPER), ("H", HEX)]
            .iter()
            .find(|(mark, _)| body.starts_with(mark))
            .map_or(ALNUM, |found| found.1);
        let secret = random(&mut rng, alphabet, body.trim_start_matches(['U', 'H']).parse().unwrap());
        let text = format!("Возьми ({prefix}{secret}), please.");
        let mut fired = Vec::new();
        assert_eq!(redact(&text, &mut fired), format!("Возьми ([REDACTED:{rule}]), please."));
        assert_eq!(fired, [rule]);
    }
}

#[test]
fn named_secrets_are_replaced_and_nothing_else_is() {
    let mut rng = fastrand::Rng::with_seed(2);
    let templates = [
        "DB_PASSWORD=@@ make run",
        "export PGPASSWORD='@@'",
        r#"{"password": "@@", "user": "app"}"#,
        r#"{\"api_key\":\"@@\"}"#,
        "password: @@",
        "**Password:** @@",
        "пароль: @@",
        "Пароль от стенда: @@, логин admin",
        "пароль от тестовой базы — @@",
        "логин admin, пароль @@",
        "пароль «@@»",
        "Пароль:\n@@",
        "The password for the staging database is @@.",
        "I changed the password to `@@` today",
        "postgres://app:@@@db.internal:5432/app",
        "redis://:@@@cache:6379",
        "https://oauth2:@@@git.example.com/a.git",
        "Server=db;User Id=sa;Password=@@;Encrypt=true",
        "https://example.com/hook?access_token=@@&page=2",
        "Authorization: Bearer @@",
        "curl -s -u admin:@@ https://example.com",
        "mysql -u root -p@@ shop",
        "tool login --password @@ --verbose",
        "CREATE USER app WITH PASSWORD '@@';",
        "CREATE USER app IDENTIFIED BY '@@';",
        "<password>@@</password>",
        "aws_secret_access_key = @@",
        "clientSecret: '@@'",
        "X-Api-Key: @@",
        "токен бота: @@",
        "API-ключ: @@",
        "SMTP_PASS=@@",
        "AccountName=a;AccountKey=@@;EndpointSuffix=core",
        "https://hooks.slack.com/services/T01/B02/@@",
        "- name: DB_PASSWORD\n  value: \"@@\"",
        r#"{"name": "API_TOKEN", "value": "@@"}"#,
        r#"<add key="Password" value="@@" />"#,
        "<apiToken>\n  @@\n</apiToken>",
        "kind: Secret\ndata:\n  dsn: @@\nmetadata:\n  name: shop",
        "define('DB_PASSWORD', '@@');",
        "| staging password | @@ |",
        "| User | Password | Role |\n|---|---|---|\n| admin | @@ | owner |",
        "docker login -u mira -p @@ registry.example.com",
        "redis-cli -h cache -a @@ ping",
        "curl -s \\\n  -u admin:@@ https://example.com",
        "Cookie: theme=dark; session=@@; lang=ru",
        "sessionid=@@",
        "The session cookie is @@.",
        "creds: admin / @@",
        "Логин и пароль: admin / @@",
        "MAPS_KEY=@@",
        "echo @@ | docker login -u mira --password-stdin",
        "echo '@@' | sudo -S apt update",
        "gh secret set DB_PASS --body @@",
        "sqlplus scott/@@@orcl",
        "htpasswd -b .htpasswd mira @@",
        "DB_PW=@@",
        "requirepass @@",
        "shop:@@@tcp(db:3306)/shop",
        "requests.get(url, auth=('admin', '@@'))",
        "password: |\n  @@",
        "variable \"db_password\" {\n  default = \"@@\"\n}",
    ];
    for template in templates {
        let secret = random(&mut rng, ALNUM, 23) + "7";
        let cleaned = clean(&template.replacen("@@", &secret, 1)).into_owned();
        let (before, after) = template.split_once("@@").unwrap();
        let placeholder = cleaned.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        assert!(
            placeholder.is_some_and(|it| it.starts_with("[REDACTED:") && !it.contains(&secret)),
            "{cleaned}"
        );
        assert_eq!(clean(&cleaned), cleaned, "a second pass changes nothing");
    }
}

#[test]
fn passwords_that_people_choose_are_replaced() {
    for (text, secret) in [
        ("password=swordfish", "swordfish"),
        ("password: swordfish", "swordfish"),
        ("the password is hunter2", "hunter2"),
        ("пароль: Зима2026!", "Зима2026"),
        ("пароль: ромашка", "ромашка"),
        ("DB_PASSWORD=correct.horse.battery", "horse"),
        ("creds: admin / swordfish", "swordfish"),
        ("redis-cli -a swordfish", "swordfish"),
        ("| Password | Tr0ub4dor&3 |", "Tr0ub4dor"),
        (&format!("AWS_SECRET_ACCESS_KEY=/{}", "q7Rz+K2m/Vx9T".repeat(3)), "K2m"),
        ("password = \"correct horse battery\"", "horse"),
        ("amqp://app:p@ss/w0rd@mq.internal", "ss"),
        ("пароль от wifi: 48151623", "48151623"),
    ] {
        assert!(!clean(text).contains(secret), "{}", clean(text));
    }
}

#[test]
fn a_private_key_goes_whole_even_when_cut_short() {
    let material = random(&mut fastrand::Rng::with_seed(3), ALNUM, 64);
    let begin = format!("-----BEGIN {} KEY-----\n{material}\n{material}", "RSA PRIVATE");
    for key in [format!("{begin}\nAB==\n-----END RSA PRIVATE KEY-----"), begin] {
        assert_eq!(
            clean(&format!("Key:\n{key}\nis for staging")),
            "Key:\n[REDACTED:private-key]\nis for staging"
        );
    }
}

#[test]
fn ordinary_notes_are_unchanged() {
    let more = [
        "token_budget = 4000",
        "password: see the vault",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "CACHE_KEY=deps-v2-linux",
        "FEATURE_KEY=checkout-2027-v3",
        "Login by password: disabled.",
        "Вход по паролю и пароль: отключён.",
        "password=settings.db.password",
        "PASSWORD_FILE=/run/secrets/db and DB_PASSWORD=/run/secrets/3f9a1c7e5b2d8f4a6c0e",
        "--- PASS: TestE2E_RewindAfterCommit (28.82s)",
        "privateKey: Uint8Array;",
        "| password | string | The user's password |",
        "Login: Google / GitHub",
        "Pass the token to docker login -p with care",
        "validate('password', 'email')",
        "session_id=0b8f6a52-3c1d-4e7a-9f20-6d5c4b3a2e19",
    ];
    let notes = include_str!("../../tests/data/ordinary-notes.txt").lines().chain(more);
    let changed: Vec<_> = notes.filter(|note| clean(note) != *note).map(|note| (note, clean(note))).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn a_long_chain_of_matches_that_uncover_each_other_costs_its_line_and_no_more() {
    let chain = "password: `hunter42 ".repeat(40);
    assert_eq!(clean(&format!("Before\n{chain}\nAfter")), "Before\n[REDACTED:password]\nAfter");
}
