//! The syntax tree of a shell line.

use tree_sitter::{Node, Parser, Tree};

const MENDINGS: usize = 8;

pub struct Syntax {
    pub text: String,
    tree: Tree,
}

impl Syntax {
    /// `None` unless it is bash.
    pub fn of(text: &str) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
        let mut text = text.to_owned();
        for _ in 0..MENDINGS {
            let syntax = Self { tree: parser.parse(&text, None)?, text };
            if syntax.tree.root_node().has_error() {
                return None;
            }
            let ends = syntax.missed_ends();
            if ends.is_empty() {
                return Some(syntax);
            }
            let starts = [0].into_iter().chain(ends.iter().copied());
            let pieces = starts.zip(ends.iter().copied().chain([syntax.text.len()]));
            let pieces: Option<Vec<&str>> = pieces.map(|(start, end)| syntax.text.get(start..end)).collect();
            text = pieces?.join(";");
        }
        None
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
