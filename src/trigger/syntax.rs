//! The syntax tree of a shell line, by tree-sitter's grammar, with two of its faults mended.

use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

const DOCUMENTS: usize = 64;
const MENDINGS: usize = 8;
/// With its number, the file that stands for a here-document.
const DOCUMENT: &str = "okaeri-document-";

pub struct Syntax {
    pub text: String,
    pub documents: Vec<Document>,
    tree: Tree,
}

pub struct Document {
    pub body: String,
    /// Its marker has no quotes, so the `$(...)` in it are run.
    pub expands: bool,
}

fn parser() -> Option<Parser> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    Some(parser)
}

impl Syntax {
    /// `None` unless it is bash.
    pub fn of(text: &str) -> Option<Self> {
        let mut parser = parser()?;
        let mut syntax =
            Self { tree: parser.parse(text, None)?, text: text.to_owned(), documents: Vec::new() };
        for _ in 0..DOCUMENTS {
            let Some(operator) = syntax.first_document() else { break };
            syntax.take_out_document(operator)?;
            syntax.tree = parser.parse(&syntax.text, None)?;
        }
        for _ in 0..MENDINGS {
            if syntax.tree.root_node().has_error() {
                return None;
            }
            let ends = syntax.missed_ends();
            if ends.is_empty() {
                return Some(syntax);
            }
            for end in ends.into_iter().rev() {
                syntax.text.insert(end, ';');
            }
            syntax.tree = parser.parse(&syntax.text, None)?;
        }
        None
    }

    /// A command that only holds the document, for what is run as it expands.
    pub fn around(document: &Document) -> Option<Self> {
        let text = format!(": <<{DOCUMENT}\n.{}{DOCUMENT}\n", document.body.replace('\n', "\n.") + "\n");
        let tree = parser()?.parse(&text, None)?;
        (!tree.root_node().has_error()).then_some(Self { text, documents: Vec::new(), tree })
    }

    /// A piece of [`Self::text`] as somebody should read it.
    pub fn shown(piece: &str) -> String {
        piece.replace(&format!("<{DOCUMENT}"), "<<")
    }

    pub fn document_called(&self, name: &str) -> Option<&Document> {
        self.documents.get(name.strip_prefix(DOCUMENT)?.parse::<usize>().ok()?)
    }

    /// In the order of the text. It goes by a cursor, so that no depth can exhaust the stack.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let mut cursor = self.tree.walk();
        std::iter::successors(Some(cursor.node()), move |_| {
            if !cursor.goto_first_child() {
                while !cursor.goto_next_sibling() {
                    if !cursor.goto_parent() {
                        return None;
                    }
                }
            }
            Some(cursor.node())
        })
    }

    /// Its `<<`. The grammar finds that reliably, but not the document's end, nor all that may follow
    /// the marker on its line. So each document is taken out and read as a file.
    fn first_document(&self) -> Option<Range<usize>> {
        if !self.text.contains("<<") {
            return None;
        }
        let is_shift = |node: &Node| node.parent().is_some_and(|parent| parent.kind() == "binary_expression");
        let mut operators = self.nodes().filter(|node| ["<<", "<<-"].contains(&node.kind()));
        operators.find(|node| !is_shift(node)).map(|node| node.byte_range())
    }

    fn take_out_document(&mut self, operator: Range<usize>) -> Option<()> {
        let strips_tabs = self.text.get(operator.clone())? == "<<-";
        let after = self.text.get(operator.end..)?.trim_start_matches([' ', '\t']);
        // The grammar takes a here-string after another redirection for a document too.
        if let Some(rest) = after.strip_prefix('<') {
            self.text = format!("{}<{rest}", &self.text[..operator.start]);
            return Some(());
        }
        let (marker, rest) =
            after.split_at(after.find(|c: char| c.is_whitespace() || ";&|<>()".contains(c))?);
        let delimiter = shlex::split(marker)?.pop()?;
        let line_end = rest.match_indices('\n').find(|(at, _)| !rest[..*at].ends_with('\\'))?.0;
        let (line, below) = rest.split_at(line_end + 1);
        let is_end = |own: &&str| {
            let own = if strips_tabs { own.trim_start_matches('\t') } else { own };
            let after = own.strip_prefix(&delimiter);
            after.is_some_and(|after| {
                ["", "\n", "\r\n", ")", ")\n"].contains(&after) || after.starts_with(")\"")
            })
        };
        let body: String = below.split_inclusive('\n').take_while(|own| !is_end(own)).collect();
        let later = below[body.len()..].trim_start_matches('\t').strip_prefix(&delimiter).unwrap_or_default();
        let expands = marker == delimiter;
        self.text =
            format!("{}<{DOCUMENT}{}{line}{later}", &self.text[..operator.start], self.documents.len());
        self.documents.push(Document { body, expands });
        Some(())
    }

    /// After a pipeline of three, the grammar may take the following lines for more arguments, if one
    /// of them has a redirection. A `;` where each such command should have ended sets it right.
    fn missed_ends(&self) -> Vec<usize> {
        let mut ends = Vec::new();
        if !self.text.contains('\n') {
            return ends;
        }
        for node in self.nodes().filter(|node| ["command", "file_redirect"].contains(&node.kind())) {
            let mut cursor = node.walk();
            let parts: Vec<Node> =
                node.children(&mut cursor).filter(|part| part.kind() != "comment").collect();
            let is_broken = |pair: &&[Node]| {
                let gap = self.text.get(pair[0].end_byte()..pair[1].start_byte()).unwrap_or_default();
                gap.replace("\\\n", "").contains('\n')
            };
            ends.extend(parts.windows(2).find(is_broken).map(|pair| pair[0].end_byte()));
        }
        ends.sort();
        ends
    }
}
