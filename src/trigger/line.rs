//! A shell line as the commands that it would run.

use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::syntax::Syntax;
use super::wrappers::{self, Inner};

/// A longer line matches nothing.
const LINE_BYTES: usize = 256 << 10;
/// Words that hold commands are copied once for each level, so their sum is bounded too.
const WORD_BYTES: usize = 16 * LINE_BYTES;
const NESTING: usize = 8;

#[derive(Debug, Default)]
pub struct Line {
    /// A wrapper such as `sudo` is one, and what it runs is another.
    pub commands: Vec<Simple>,
    /// Where output is sent.
    pub(super) redirections: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Simple {
    /// Never empty. Quotes are taken off, and variables stay as they are written.
    pub words: Vec<String>,
    /// Where the line's `cd` has led.
    pub(super) folder: PathBuf,
    /// Its here-document.
    pub(super) input: Option<String>,
}

struct Reader {
    line: Line,
    bytes_left: usize,
}

/// The folder to go back to where a subshell ends.
struct Return {
    end: usize,
    folder: PathBuf,
}

impl Simple {
    pub fn program(&self) -> &str {
        base_name(&self.words[0])
    }
}

pub(super) fn base_name(program: &str) -> &str {
    let name = program.rsplit('/').next().unwrap_or(program);
    name.strip_suffix(".exe").unwrap_or(name)
}

pub(super) fn joined(folder: &Path, word: &str) -> PathBuf {
    if word.starts_with('~') { PathBuf::from(word) } else { folder.join(word) }
}

impl Line {
    /// `None` unless it is a line of bash.
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > LINE_BYTES {
            return None;
        }
        let mut reader = Reader { line: Self::default(), bytes_left: WORD_BYTES };
        reader.script(text, PathBuf::new(), 0)?;
        Some(reader.line)
    }
}

impl Reader {
    fn script(&mut self, text: &str, mut folder: PathBuf, depth: usize) -> Option<()> {
        self.spend(text.len())?;
        let syntax = Syntax::of(text)?;
        let text = &syntax.text;
        let mut returns: Vec<Return> = Vec::new();
        // The redirections of a list or a pipeline belong to its last command.
        let mut redirected: Vec<Node> = Vec::new();
        for node in syntax.nodes() {
            while let Some(back) = returns.pop_if(|back| back.end <= node.start_byte()) {
                folder = back.folder;
            }
            match node.kind() {
                "subshell" | "command_substitution" | "process_substitution" => {
                    self.spend(folder.as_os_str().len())?;
                    returns.push(Return { end: node.end_byte(), folder: folder.clone() });
                }
                "redirected_statement" => redirected.push(node),
                "file_redirect" => self.redirection(node, text, &folder)?,
                "command" => {
                    let body_end =
                        |statement: &Node| statement.child_by_field_name("body").map(|body| body.end_byte());
                    while redirected.pop_if(|statement| body_end(statement) < Some(node.end_byte())).is_some()
                    {
                    }
                    let statement =
                        redirected.pop_if(|statement| body_end(statement) == Some(node.end_byte()));
                    let command = self.command(node, statement, text, &folder)?;
                    if let Some(target) = wrappers::entered(&command.words) {
                        folder = joined(&folder, target);
                    }
                    self.add(command, depth);
                }
                _ => {}
            }
        }
        Some(())
    }

    /// The grammar takes the words after a redirection for more of its targets.
    fn command(&mut self, node: Node, statement: Option<Node>, text: &str, folder: &Path) -> Option<Simple> {
        let mut nodes = [field(node, "name"), field(node, "argument")].concat();
        let mut input = None;
        for redirect in [Some(node), statement].into_iter().flatten().flat_map(redirects) {
            nodes.extend(field(redirect, "destination").into_iter().skip(1));
            nodes.extend(field(redirect, "argument"));
            let mut cursor = redirect.walk();
            let body = redirect.children(&mut cursor).find(|child| child.kind() == "heredoc_body");
            if let Some(body) = body {
                input = Some(self.source(body, text)?.to_owned());
            }
        }
        self.spend(folder.as_os_str().len())?;
        let words = nodes.into_iter().map(|node| self.word(node, text)).collect::<Option<_>>()?;
        Some(Simple { words, folder: folder.to_owned(), input })
    }

    fn add(&mut self, command: Simple, depth: usize) {
        if command.words.is_empty() {
            return;
        }
        let inner = if depth < NESTING { wrappers::inner(&command) } else { Vec::new() };
        self.line.commands.push(command.clone());
        for inner in inner {
            match inner {
                Inner::Words(words) => {
                    let bytes =
                        words.iter().map(String::len).sum::<usize>() + command.folder.as_os_str().len();
                    if self.spend(bytes).is_some() {
                        let words = words.to_vec();
                        self.add(
                            Simple { words, folder: command.folder.clone(), input: command.input.clone() },
                            depth + 1,
                        );
                    }
                }
                // One that does not parse runs nothing, and the rest of the line still does.
                Inner::Script(script) => _ = self.script(&script, command.folder.clone(), depth + 1),
            }
        }
    }

    fn redirection(&mut self, node: Node, text: &str, folder: &Path) -> Option<()> {
        let mut cursor = node.walk();
        let writes =
            node.children(&mut cursor).any(|child| [">", ">>", ">|", "&>", "&>>"].contains(&child.kind()));
        if writes && let Some(target) = node.child_by_field_name("destination") {
            self.spend(folder.as_os_str().len())?;
            let path = joined(folder, &self.word(target, text)?);
            self.line.redirections.push(path);
        }
        Some(())
    }

    fn word(&mut self, node: Node, text: &str) -> Option<String> {
        let source = self.source(node, text)?;
        match shlex::split(source) {
            Some(mut pieces) if pieces.len() == 1 => pieces.pop(),
            _ => Some(source.to_owned()),
        }
    }

    fn source<'a>(&mut self, node: Node, text: &'a str) -> Option<&'a str> {
        self.spend(node.byte_range().len())?;
        text.get(node.byte_range())
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes)?;
        Some(())
    }
}

fn field<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

fn redirects(node: Node) -> Vec<Node> {
    field(node, "redirect")
}
