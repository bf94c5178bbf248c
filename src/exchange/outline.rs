//! A Markdown file as a list of facts: each top-level item, table or paragraph, with the headings
//! and the lead-in that it stands under. Every statement of the file is in one or the other.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use crate::text::lead;

/// These say that a section is still empty. "None" says something.
const PLACEHOLDERS: [&str; 7] =
    ["no entries", "nothing yet", "nothing here", "none yet", "пусто", "пока нет", "нет записей"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Item,
    Table,
    Prose,
    /// With nothing under it, so it is the statement itself.
    Heading,
}

#[derive(Debug)]
pub struct Block {
    pub shape: Shape,
    pub text: String,
    pub line: usize,
    /// The first-level heading above it.
    pub title: Option<String>,
    /// The deeper headings above it, and the words that lead into it.
    pub headings: Vec<String>,
    /// The target of the link that an item starts with.
    pub link: Option<String>,
}

/// What stands at the top level of a file.
enum Sort {
    Heading(HeadingLevel),
    Paragraph,
    Code,
    Table,
    Item {
        link: Option<String>,
        number: Option<u32>,
    },
    /// Where a quotation or a folded part ends.
    EndOfQuote,
    Comment,
}

struct Piece {
    sort: Sort,
    text: String,
    line: usize,
}

impl Piece {
    fn is_item(&self) -> bool {
        matches!(self.sort, Sort::Item { .. })
    }
}

pub fn blocks(text: &str) -> Vec<Block> {
    // Text pasted from a page or a word processor has a no-break space after its list markers.
    let text = format!("\n{text}").replace("\n-\u{a0}", "\n- ").replace("\n*\u{a0}", "\n* ");
    let mut pieces = pieces(&text[1..]);
    // A title and a comment are all that a new file of notes has.
    if let [Piece { sort: Sort::Heading(HeadingLevel::H1), .. }, Piece { sort: Sort::Comment, .. }] =
        pieces[..]
    {
        return Vec::new();
    }
    pieces.retain(|piece| !matches!(piece.sort, Sort::Comment));

    let mut outline = Outline::default();
    let mut pieces = pieces.into_iter().peekable();
    while let Some(mut piece) = pieces.next() {
        while let Some(code) =
            pieces.next_if(|next| matches!((&piece.sort, &next.sort), (Sort::Paragraph, Sort::Code)))
        {
            piece.text += &format!("\n\n{}", code.text);
        }
        outline.take(piece, pieces.peek());
    }
    outline.blocks
}

#[derive(Default)]
struct Outline {
    blocks: Vec<Block>,
    headings: Vec<(HeadingLevel, String)>,
    /// What a paragraph has said of the whole of a section, with that section's level.
    section_leads: Vec<(HeadingLevel, String)>,
    leads: Vec<String>,
    /// An item such as "Never do any of these:", which leads into the items after it.
    leading_item: Option<String>,
    /// The last numbered item's number and leads, for a list that goes on after a remark.
    numbered: Option<(u32, Vec<String>)>,
}

impl Outline {
    fn take(&mut self, Piece { sort, text, line }: Piece, next: Option<&Piece>) {
        match sort {
            Sort::Heading(level) => self.take_heading(level, text, line, next),
            Sort::Item { link, number } => {
                self.resume_list(number);
                self.take_item(text, line, link, next);
            }
            Sort::Paragraph => self.take_paragraph(text, line, next),
            Sort::EndOfQuote => self.leads.clear(),
            Sort::Table => {
                self.add(Shape::Table, text, line, None);
                self.leads.clear();
            }
            Sort::Code | Sort::Comment => {
                self.add(Shape::Prose, text, line, None);
                self.leads.clear();
            }
        }
    }

    fn take_heading(&mut self, level: HeadingLevel, text: String, line: usize, next: Option<&Piece>) {
        self.headings.retain(|(above, _)| *above < level);
        self.section_leads.retain(|(above, _)| *above < level);
        let has_content = match next.map(|next| &next.sort) {
            Some(Sort::Heading(next_level)) => *next_level > level,
            other => other.is_some(),
        };
        if !has_content {
            self.add(Shape::Heading, text.clone(), line, None);
        }
        self.headings.push((level, text));
        self.leads.clear();
        self.numbered = None;
    }

    fn resume_list(&mut self, number: Option<u32>) {
        let Some(number) = number else { return };
        if let Some((last, leads)) = self.numbered.take()
            && last + 1 == number
            && self.leads.is_empty()
        {
            self.leads = leads;
        }
        self.numbered = Some((number, self.leads.clone()));
    }

    fn take_item(&mut self, text: String, line: usize, link: Option<String>, next: Option<&Piece>) {
        let is_before_item = next.is_some_and(Piece::is_item);
        let is_label = !text.contains('\n') && text.trim_end_matches(['*', '_']).ends_with(':');
        if is_label {
            self.leading_item = None;
        }
        match lead::of_paragraph(&text, true) {
            Some(own) if is_label && is_before_item && own.is_whole => self.leading_item = Some(own.words),
            _ => self.add(Shape::Item, text, line, link),
        }
        if is_before_item {
            return;
        }
        self.leading_item = None;
        // In "Never:", "Git", a list, "Database", a list, the first lead-in governs both.
        let next_lead = next.and_then(|next| lead::of_paragraph(&next.text, true));
        if self.leads.len() > 1 && next_lead.is_some_and(|next| lead::is_topic(&next.words)) {
            self.leads.pop();
        } else {
            self.leads.clear();
        }
    }

    fn take_paragraph(&mut self, text: String, line: usize, next: Option<&Piece>) {
        let is_before_item = next.is_some_and(Piece::is_item);
        let is_before_heading = next.is_some_and(|next| matches!(next.sort, Sort::Heading(_)));
        let has_follower = next.is_some_and(|next| !matches!(next.sort, Sort::Heading(_) | Sort::EndOfQuote));
        if has_follower && let Some(own) = lead::of_paragraph(&text, is_before_item) {
            if !own.is_whole {
                self.add(Shape::Prose, text, line, None);
            }
            self.leads.push(own.words);
            return;
        }
        let section_lead = lead::of_section(&text);
        self.add(Shape::Prose, text, line, None);
        if is_before_heading && let Some(words) = section_lead {
            let level = self.headings.last().map_or(HeadingLevel::H1, |(level, _)| *level);
            self.section_leads.push((level, words));
        }
        // A remark may stand between a lead-in and its list.
        if !is_before_item {
            self.leads.clear();
        }
    }

    fn add(&mut self, shape: Shape, text: String, line: usize, link: Option<String>) {
        if is_placeholder(&text) {
            return;
        }
        let is_title = |level: &HeadingLevel| *level == HeadingLevel::H1;
        let title = self.headings.iter().find(|(level, _)| is_title(level)).map(|(_, title)| title.clone());
        let deeper = self.headings.iter().filter(|(level, _)| !is_title(level)).map(|(_, heading)| heading);
        let section_leads = self.section_leads.iter().map(|(_, words)| words);
        let headings =
            deeper.chain(section_leads).chain(&self.leads).chain(&self.leading_item).cloned().collect();
        self.blocks.push(Block { shape, text, line, title, headings, link });
    }
}

fn pieces(text: &str) -> Vec<Piece> {
    let mut found: Vec<(Sort, Range<usize>)> = Vec::new();
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES);
    // The parser gives no event for a line such as `[docs]: https://...`.
    let definitions: Vec<Range<usize>> =
        parser.reference_definitions().iter().map(|(_, link)| link.span.clone()).collect();
    let mut depth = 0;
    let mut is_item_start = false;
    for (event, span) in parser.into_offset_iter() {
        let tag = match event {
            Event::Start(tag) => tag,
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            _ => {
                is_item_start = false;
                continue;
            }
        };
        depth += 1;
        let sort = match (depth, tag) {
            (1, Tag::Heading { level, .. }) => Sort::Heading(level),
            (1, Tag::List(_)) => continue,
            (1, Tag::CodeBlock(_)) => Sort::Code,
            (1, Tag::Table(_)) => Sort::Table,
            (1, Tag::HtmlBlock) if text[span.clone()].trim_start().starts_with("<!--") => Sort::Comment,
            (1, _) => Sort::Paragraph,
            (2, Tag::Item) => {
                let digits = text[span.clone()].trim_start().split(['.', ')']).next();
                Sort::Item { link: None, number: digits.and_then(|digits| digits.parse().ok()) }
            }
            (_, Tag::Link { dest_url, .. }) if is_item_start => {
                if let Some((Sort::Item { link, .. }, _)) = found.last_mut() {
                    *link = Some(dest_url.to_string());
                }
                continue;
            }
            _ => continue,
        };
        is_item_start = matches!(sort, Sort::Item { .. });
        found.push((sort, span));
    }
    let is_inside = |at: usize| {
        found[..found.partition_point(|(_, span)| span.start <= at)]
            .last()
            .is_some_and(|(_, span)| at < span.end)
    };
    let outside: Vec<_> = definitions.into_iter().filter(|span| !is_inside(span.start)).collect();
    found.extend(outside.into_iter().map(|span| (Sort::Code, span)));
    found.sort_by_key(|(_, span)| span.start);

    let mut line = 1;
    let mut counted = 0;
    let piece = |(sort, span): (Sort, Range<usize>)| {
        line += text[counted..span.start].matches('\n').count();
        counted = span.start;
        piece_of(sort, text[span].trim_end(), line)
    };
    found.into_iter().map(piece).flat_map(unquoted).collect()
}

/// A quotation that holds a list is read like the text around it.
fn unquoted(piece: Piece) -> Vec<Piece> {
    if !matches!(piece.sort, Sort::Paragraph) || !piece.text.starts_with('>') {
        return vec![piece];
    }
    let lines: Vec<&str> = piece.text.lines().map(|line| line.trim_start_matches('>')).collect();
    let inner = lines.join("\n");
    if inner.trim_start().starts_with('>') || inner.contains("\n >") {
        return vec![piece];
    }
    let mut parts = pieces(&inner);
    if !parts.iter().any(Piece::is_item) {
        return vec![piece];
    }
    for part in &mut parts {
        part.line += piece.line - 1;
    }
    parts.push(Piece { sort: Sort::EndOfQuote, text: String::new(), line: piece.line });
    parts
}

fn piece_of(sort: Sort, source: &str, line: usize) -> Piece {
    let (sort, text) = match sort {
        Sort::Heading(_) => (sort, heading_text(source)),
        Sort::Item { .. } => (sort, item_text(source)),
        Sort::Comment => match without_comments(source) {
            rest if rest.is_empty() => (Sort::Comment, rest),
            rest => (Sort::Paragraph, rest),
        },
        Sort::Paragraph if source.starts_with("<details") || source.starts_with("</details") => {
            match without_folding(source) {
                rest if rest.is_empty() => (Sort::EndOfQuote, rest),
                rest => (Sort::Paragraph, rest),
            }
        }
        _ => (sort, source.to_owned()),
    };
    Piece { sort, text, line }
}

fn without_folding(source: &str) -> String {
    let tags = ["<details>", "<details open>", "</details>", "<summary>", "</summary>"];
    tags.iter().fold(source.to_owned(), |text, tag| text.replace(tag, "")).trim().to_owned()
}

/// A comment that is never closed hides the rest of the file from a browser, but not from an agent.
fn without_comments(mut source: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = source.split_once("<!--")
        && let Some((_, after)) = rest.split_once("-->")
    {
        kept += before;
        source = after;
    }
    (kept + source).trim().to_owned()
}

/// Of `## Words`, or of lines above `---`.
pub fn heading_text(source: &str) -> String {
    let is_underline = |line: &&str| line.trim().chars().all(|c| c == '-' || c == '=');
    let lines: Vec<&str> = source.lines().filter(|line| !is_underline(line)).map(str::trim).collect();
    lines.join(" ").trim_start_matches('#').trim_end_matches(" #").trim().to_owned()
}

/// Without its marker, and the indent that its further lines owe to the marker.
fn item_text(source: &str) -> String {
    let after_marker = source.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let content = after_marker.get(1..).unwrap_or_default().trim_start();
    let indent = source.len() - content.len();
    let lines = content.lines().map(|line| match line.strip_prefix('\t') {
        Some(rest) => rest,
        None => &line[(line.len() - line.trim_start_matches(' ').len()).min(indent)..],
    });
    lines.map(str::trim_end).collect::<Vec<_>>().join("\n")
}

fn is_placeholder(text: &str) -> bool {
    let words = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let filler = ["", "yet", "here", "so", "far", "recorded", "пока", "ещё"];
    let is_bare = |rest: String| rest.split(' ').all(|word| filler.contains(&word));
    words.is_empty()
        || PLACEHOLDERS.iter().any(|phrase| words.contains(phrase) && is_bare(words.replacen(phrase, "", 1)))
}
