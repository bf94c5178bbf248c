use std::path::Path;

use super::*;

fn fires(pattern: &str, line: &str) -> bool {
    let triggers = Triggers { commands: vec![pattern.to_owned()], ..Triggers::default() };
    assert!(Pattern::parse(pattern).is_ok(), "{pattern}");
    triggers.may_match(line)
        && Line::parse(line).is_some_and(|line| triggers.command_cause(&line.commands).is_some())
}

#[test]
fn a_command_matches_wherever_the_line_runs_it() {
    for line in [
        "git push",
        "cd a && git push origin main",
        "git -C a -c user.name=x --no-pager push",
        "A=1 timeout -s KILL 5 git push",
        "/usr/bin/git push",
        "\"git\" 'push'",
        "\\git push",
        "git \\\n  push",
        "bash -lc 'cd a; git push'",
        "bash -o pipefail -c \"sh -c 'git push'\"",
        "bash <<'EOF'\ngit push\nEOF",
        "eval git push",
        "echo \"$(git push)\"",
        "echo `git push`",
        "x=$(git push 2>&1)",
        "git 2>/dev/null push",
        "true | git push | tail -3",
        "a | b | c # note\necho \\\n x\nA=1 git push 2>&1 | tail",
        "a | b | c\nd | e | f\ngit push > log",
        "git rebase --exec 'git push' main",
        "python3 - <<'EOF' 2>&1 | tail -3\nx\nEOF\ngit push",
        "cat <<'EOF' > a.txt; git push\nhi\nEOF",
        "python3 - <<'PY'\nPYTHON = 'a\nPY\ngit push",
        "cat <<A <<-'КОНЕЦ'\na\nA\n\tb\n\tКОНЕЦ\ngit push",
        "cat <<EOF\nsent: $(git push)\nEOF",
        "echo $((1 << 2)) '<<A'\ngit push",
        "jq . > f <<< \"$x\" && git push",
        "bash <<< 'git push'",
        "sudo -iu bob git push",
        "for r in a b; do git push $r; done",
        "if true; then (git push) & fi",
        "git remote | xargs -n 1 -I {} git push {}",
        "sudo -u ci env -u X A=1 nice -n 5 nohup git push",
        "find . -name .git -execdir git push \\;",
        "mise exec node@22 -- git push",
        "git commit -F - <<'EOF' && git push\nA message\nEOF",
        "git commit -m \"$(cat <<'EOF'\nIt's \"done\"\nEOF\n)\" && git push",
    ] {
        assert!(fires("git push", line), "{line}");
    }
}

#[test]
fn the_same_words_as_text_do_not() {
    for line in [
        "git commit -m 'git push'",
        "git commit -m push",
        "git commit -m \"$(cat <<'EOF'\ngit push\nEOF\n)\"",
        "cat > notes <<EOF\ngit push\nEOF",
        "bash script.sh <<EOF\ngit push\nEOF",
        "cat > d.md <<'EOF'\n  EOF\ngit push\n$(git push)\nEOF",
        "gh pr create --body \"$(cat <<'EOF'\n1) `git push`\nEOF\n)\"",
        "git push --help",
        "ls # git push",
        "echo git push",
        "echo '$(git push)'",
        "grep -r 'git push' .",
        "git stash push",
        "git -C push status",
        "git log --grep push",
        "git status; docker push",
        "command -v git push",
        "legit push",
        "git push 'unclosed",
        "if git push",
    ] {
        assert!(!fires("git push", line), "{line}");
    }
}

#[test]
fn words_match_in_order_and_flags_anywhere() {
    for (pattern, line, is_match) in [
        ("git push --force", "git push origin main --force", true),
        ("git push --force", "git push --force-with-lease", false),
        ("git push --force*", "git push --force-with-lease", true),
        ("git push -f", "git push -fu origin", true),
        ("git push -f", "git push --follow-tags", false),
        ("git push main", "git push origin main", true),
        ("git push main origin", "git push origin main", false),
        ("git push *", "git push", true),
        ("git commit --no-verify", "git commit -m --no-verify", false),
        ("git commit -m *wip*", "git commit -am 'a wip state'", true),
        ("rm -rf", "rm -f -r build", true),
        ("rm -rf", "rm -f build", false),
        ("rm -rf", "rm -- -rf", false),
        ("find -delete", "find . -depth -type l", false),
        ("go test -count", "go test -count=1 ./...", true),
        ("psql *prod*", "psql postgres://db.prod.example.com/shop", true),
        ("psql *prod*", "psql staging", false),
        ("npm install", "npm --prefix web i left-pad", true),
        ("npm install", "npm --prefix install ci", false),
        ("npm install", "pnpm install", false),
        ("pnpm --filter web build", "pnpm build --filter=web", true),
        ("gh pr merge", "gh -R a/b pr merge 7", true),
        ("gh pr merge", "gh pr create --title merge", false),
        ("pip install", "python3 -m pip install x", true),
        ("pytest", "uv run --with x pytest -q", true),
        ("prisma migrate reset", "pnpm --filter api exec prisma migrate reset", true),
        ("python*", "python3.12 x.py", true),
        ("./deploy.sh", "scripts/deploy.sh prod", true),
        ("sudo", "sudo ls", true),
        ("./deploy.sh", "bash -x deploy.sh", true),
        ("pytest", "python -u -m pytest", true),
        ("prisma migrate", "npx prisma@latest migrate dev", true),
        ("export AWS_PROFILE=*", "export AWS_PROFILE=prod", true),
        ("psql *prod*", "psql --host=prod.db", true),
        ("kubectl delete -n prod", "kubectl -n prod delete po x", true),
        ("kubectl delete -n prod", "kubectl -n test delete po x", false),
        ("kubectl --context prod", "kubectl --context=prod get po", true),
        ("curl -X POST", "curl http://x -XPOST", true),
        ("git commit -a", "git commit -am'fix it'", true),
        ("git commit -n", "git commit -m'no more'", false),
        ("sed -i", "sed -i.bak s/a/b/ x", true),
    ] {
        assert_eq!(fires(pattern, line), is_match, "{pattern} / {line}");
    }
}

#[test]
fn what_can_never_match_is_refused() {
    for pattern in [
        "",
        "*",
        "--force",
        "A=1 make",
        "a && b",
        "a | b",
        "a > b",
        "^git push",
        "git\\s+push",
        "git (push|pull)",
        "Bash(git push:*)",
        "git push:*",
        "git 'push",
        "git push.*--force",
        "git.*push",
        "git commit, git push",
        "git push ...",
        "git push {branch}",
        "git push —force",
    ] {
        assert!(Pattern::parse(pattern).is_err(), "{pattern}");
    }
    for glob in [
        "/",
        "#a",
        "../a",
        "~/a",
        "src\\gen",
        ".*\\.rs$",
        "[a",
        "*.{a,b",
        "*.ts,*.js",
        "*.ts *.js",
        "*.(ts|js)",
        "$HOME/x",
    ] {
        assert!(check_glob(glob).is_err(), "{glob}");
    }
}

#[test]
fn a_glob_is_as_in_gitignore() {
    for (globs, path, is_match) in [
        ("*.lock", "web/yarn.lock", true),
        ("/*.lock", "web/yarn.lock", false),
        ("src/*.rs", "src/a/b.rs", false),
        ("src/**/*.rs", "src/a/b.rs", true),
        ("./src/gen", "src/gen/a/b.rs", true),
        ("gen/", "web/gen/a.ts", true),
        ("gen/", "gen", false),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
        ("*.[ch]", "a.h", true),
        ("gen", "regen/a.ts", false),
        ("src/**/*.{ts,tsx}", "src/a.tsx", true),
        ("gen/ !*.md", "gen/README.md", false),
        ("src/gen/**", "src/", true),
        ("src/gen/**", "docs/", false),
        ("Документы/*", "Документы/счёт 1.md", true),
    ] {
        let globs: Vec<String> = globs.split(' ').map(str::to_owned).collect();
        let changed = Changed { path: path.trim_end_matches('/').to_owned(), is_folder: path.ends_with('/') };
        assert_eq!(glob::matching(&globs, &changed).is_some(), is_match, "{globs:?} / {path}");
    }
}

fn listed(paths: Vec<std::path::PathBuf>) -> String {
    let shown = |path: &std::path::PathBuf| {
        crate::files::without_dots(path).display().to_string().replace("/work-here/", "")
    };
    paths.iter().map(shown).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_plain_ways_of_writing_and_reading_are_known() {
    let folders = Folders { working: Path::new("/work-here"), user_home: Some(Path::new("/mira")) };
    for (line, written, read) in [
        ("echo a > x 2>&1; echo b >> 'y z' 2>/dev/null < in", "x y z", ""),
        ("cat <<EOF > gen/a\nrm b\nEOF", "gen/a", ""),
        ("cd a && echo > x; (cd b; rm y); touch ../z", "a/x a/b/y z", ""),
        ("sed -i.bak s/a/b/ x y", "x y", "x y"),
        ("sed -i '' -e s/a/b/ x", "x", "x"),
        ("perl -pi -e s/a/b/ x", "x", ""),
        ("sed -n 1,20p x | head -n 5; cat y - ; tail -3 z", "", "x y z"),
        ("mv a b; cp c d/; git mv e f; git rm -r g", "b a d/c f e g", ""),
        ("date | sudo tee -a x ~/y $TMP/z \"$out\" gen/$name.ts", "x /mira/y gen/$name.ts", ""),
        ("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: x\n*** End Patch\nEOF", "x", ""),
        ("pushd a; ls > \"$OUT\"; tee >(wc); popd; touch b; cd /tmp; cd -; touch ${PWD}/c", "b c", ""),
        ("rm a/{b,c}; git -C a rm d; mv e{,.bak}", "a/c a/b a/d e.bak e", ""),
        ("perl -Ilib x.pl y; perl -pi -e's/a/b/' z", "z", ""),
        ("grep 'rm x > y' z", "", ""),
    ] {
        let parsed = Line::parse(line).unwrap();
        assert_eq!(listed(parsed.written(&folders)), written, "{line}");
        assert_eq!(listed(parsed.read(&folders)), read, "{line}");
        assert!((written.is_empty() || may_write(line)) && (read.is_empty() || may_read(line)), "{line}");
    }
}

#[test]
fn a_command_is_quoted_without_its_secrets() {
    let line = Line::parse("cd a; docker run -e DB_PASSWORD=\"correct horse battery\" img").unwrap();
    let triggers = Triggers { commands: vec!["docker".to_owned()], ..Triggers::default() };
    let subject = triggers.command_cause(&line.commands).unwrap().subject();
    assert!(subject.starts_with("docker run") && !subject.contains("horse"), "{subject}");
}

#[test]
fn deep_nesting_ends_in_no_match() {
    assert!(!fires("git push", &format!("{}git push{}", "$(".repeat(20_000), ")".repeat(20_000))));
    assert!(!fires("git push", &format!("{}git push", "sudo ".repeat(20_000))));
    assert!(fires("git push", &format!("{}git push", "true && ".repeat(20_000))));
}
