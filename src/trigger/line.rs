//! A shell line as the commands that it would run.

use std::path::{Path, PathBuf};
use std::rc::Rc;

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
    /// As it stands in the line, with its wrappers.
    pub(super) source: Rc<str>,
    /// Where the line's `cd` has led.
    pub(super) folder: Rc<Path>,
    /// Its here-document or here-string.
    pub(super) input: Option<Rc<str>>,
}

struct Reader {
    line: Line,
    bytes_left: usize,
}

/// The folder to go back to where a subshell ends.
struct Return {
    end: usize,
    folder: Rc<Path>,
}

impl Simple {
    pub fn program(&self) -> &str {
        base_name(&self.words[0])
    }
}

/// Without its folder, and without a version as in `prisma@latest`.
pub(super) fn base_name(program: &str) -> &str {
    let name = program.rsplit('/').next().unwrap_or(program);
    let name = name.split('@').next().unwrap_or(name);
    name.strip_suffix(".exe").unwrap_or(name)
}

/// What starts with `~` or a variable does not start in `folder`.
pub(super) fn joined(folder: &Path, word: &str) -> PathBuf {
    if let Some(rest) = word.strip_prefix("$PWD/").or(word.strip_prefix("${PWD}/")) {
        return folder.join(rest);
    }
    if word.starts_with(['~', '$', '`']) { PathBuf::from(word) } else { folder.join(word) }
}

impl Line {
    /// `None` unless it is a line of bash.
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > LINE_BYTES {
            return None;
        }
        let mut reader = Reader { line: Self::default(), bytes_left: WORD_BYTES };
        reader.script(text, Path::new("").into(), 0)?;
        Some(reader.line)
    }
}

impl Reader {
    fn script(&mut self, text: &str, folder: Rc<Path>, depth: usize) -> Option<()> {
        self.spend(text.len())?;
        let syntax = Syntax::of(text)?;
        self.walk(&syntax, folder.clone(), depth)?;
        for document in syntax.documents.iter().filter(|document| document.expands) {
            if document.body.contains("$(")
                && let Some(around) = Syntax::around(document)
            {
                self.walk(&around, folder.clone(), depth)?;
            }
        }
        Some(())
    }

    fn walk(&mut self, syntax: &Syntax, mut folder: Rc<Path>, depth: usize) -> Option<()> {
        let mut returns: Vec<Return> = Vec::new();
        let mut left_folders: Vec<Rc<Path>> = Vec::new();
        // The redirections of a list or a pipeline belong to its last command.
        let mut redirected: Vec<Node> = Vec::new();
        for node in syntax.nodes() {
            while let Some(back) = returns.pop_if(|back| back.end <= node.start_byte()) {
                folder = back.folder;
            }
            match node.kind() {
                "subshell" | "command_substitution" | "process_substitution" => {
                    returns.push(Return { end: node.end_byte(), folder: folder.clone() });
                }
                "redirected_statement" => redirected.push(node),
                "file_redirect" => self.redirection(node, syntax, &folder)?,
                "command" | "declaration_command" | "unset_command" => {
                    let statement = statement_ending_with(node, &mut redirected);
                    let command = self.command(node, statement, syntax, &folder)?;
                    match wrappers::entered(&command.words) {
                        Some("-") => folder = left_folders.pop().unwrap_or(folder),
                        Some(target) => {
                            self.spend(folder.as_os_str().len())?;
                            left_folders.push(folder.clone());
                            folder = joined(&folder, target).into();
                        }
                        None => {}
                    }
                    self.add(command, depth);
                }
                _ => {}
            }
        }
        Some(())
    }

    fn command(
        &mut self,
        node: Node,
        statement: Option<Node>,
        syntax: &Syntax,
        folder: &Rc<Path>,
    ) -> Option<Simple> {
        let mut nodes = match node.kind() {
            "command" => [field(node, "name"), field(node, "argument")].concat(),
            _ => node.children(&mut node.walk()).collect(),
        };
        let mut input = None;
        for redirect in [Some(node), statement].into_iter().flatten().flat_map(|own| field(own, "redirect")) {
            // The grammar takes the words after a redirection for more of its targets.
            nodes.extend(field(redirect, "destination").into_iter().skip(1));
            let Some(first) = redirect.child_by_field_name("destination").or(redirect.named_child(0)) else {
                continue;
            };
            let word = self.word(first, syntax)?;
            if let Some(document) = syntax.document_called(&word) {
                self.spend(document.body.len())?;
                input = Some(document.body.as_str().into());
            } else if redirect.kind() == "herestring_redirect" {
                input = Some(word.into());
            }
        }
        nodes.retain(|node| node.kind() != "process_substitution");
        let words = nodes.into_iter().map(|node| self.word(node, syntax)).collect::<Option<_>>()?;
        Some(Simple { words, source: self.source(node, syntax)?.into(), folder: folder.clone(), input })
    }

    fn add(&mut self, command: Simple, depth: usize) {
        if command.words.is_empty() {
            return;
        }
        self.line.commands.push(command.clone());
        if depth == NESTING {
            return;
        }
        for inner in wrappers::inner(&command) {
            match inner {
                Inner::Words(words) => {
                    let Simple { source, folder, input, .. } = &command;
                    let own = Simple {
                        words: words.to_vec(),
                        source: source.clone(),
                        folder: folder.clone(),
                        input: input.clone(),
                    };
                    self.add(own, depth + 1);
                }
                // One that does not parse runs nothing, and the rest of the line still does.
                Inner::Script(script) => _ = self.script(&script, command.folder.clone(), depth + 1),
            }
        }
    }

    fn redirection(&mut self, node: Node, syntax: &Syntax, folder: &Path) -> Option<()> {
        let mut cursor = node.walk();
        let writes =
            node.children(&mut cursor).any(|child| [">", ">>", ">|", "&>", "&>>"].contains(&child.kind()));
        let target =
            node.child_by_field_name("destination").filter(|own| own.kind() != "process_substitution");
        if writes && let Some(target) = target {
            self.spend(folder.as_os_str().len())?;
            let path = joined(folder, &self.word(target, syntax)?);
            self.line.redirections.push(path);
        }
        Some(())
    }

    fn word(&mut self, node: Node, syntax: &Syntax) -> Option<String> {
        let source = self.source(node, syntax)?;
        match shlex::split(source) {
            Some(mut pieces) if pieces.len() == 1 => pieces.pop(),
            _ => Some(source.to_owned()),
        }
    }

    fn source<'a>(&mut self, node: Node, syntax: &'a Syntax) -> Option<&'a str> {
        self.spend(node.byte_range().len())?;
        syntax.text.get(node.byte_range())
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes)?;
        Some(())
    }
}

fn statement_ending_with<'a>(command: Node, open: &mut Vec<Node<'a>>) -> Option<Node<'a>> {
    let body_end = |statement: &Node| statement.child_by_field_name("body").map(|body| body.end_byte());
    while open.last().is_some_and(|statement| body_end(statement) < Some(command.end_byte())) {
        open.pop();
    }
    open.pop_if(|statement| body_end(statement) == Some(command.end_byte()))
}

fn field<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}
