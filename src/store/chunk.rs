//! The bytes of the word index.
//!
//! A *group* is one term with its postings: the term's length (1 byte), the term, the number of
//! postings (4 bytes), and for each the passage (4 bytes) and its bits (2 bytes). A *chunk* is
//! groups in the order of their keys, and the groups of one key never stand in two chunks.

use std::hash::Hasher;

use super::Posting;
use crate::text::variant;

pub const KEY_BITS: u32 = 31;
/// Two chunks fill a page of the database.
const CHUNK_BYTES: usize = 1_950;

pub type Entry = [u8; 6];

#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub term: &'a [u8],
    pub entries: &'a [Entry],
}

impl<'a> Group<'a> {
    pub fn bytes(self) -> usize {
        1 + self.term.len() + size_of::<u32>() + size_of_val(self.entries)
    }

    pub fn postings(self) -> Postings<'a> {
        Postings(self.entries.iter())
    }
}

pub struct Postings<'a>(std::slice::Iter<'a, Entry>);

impl Iterator for Postings<'_> {
    type Item = Posting;

    fn next(&mut self) -> Option<Posting> {
        self.0.next().map(posting)
    }
}

pub fn entry(Posting { passage, bits }: Posting) -> Entry {
    let ([a, b, c, d], [e, f]) = (passage.to_le_bytes(), bits.to_le_bytes());
    [a, b, c, d, e, f]
}

pub fn posting(&[a, b, c, d, e, f]: &Entry) -> Posting {
    Posting { passage: u32::from_le_bytes([a, b, c, d]), bits: u16::from_le_bytes([e, f]) }
}

/// A term and its variants have one key, so one lookup finds them all. The hash is FNV-1a.
pub fn key(term: &[u8]) -> u32 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(variant::family(term));
    // Its low bits are the ones that the last byte reaches.
    hasher.finish() as u32 & ((1 << KEY_BITS) - 1)
}

/// Stops at the first group that is cut short.
#[inline]
pub fn groups(mut rest: &[u8]) -> impl Iterator<Item = Group<'_>> {
    std::iter::from_fn(move || {
        let (length, after) = rest.split_first()?;
        let (term, after) = after.split_at_checked(usize::from(*length))?;
        let (count, after) = after.split_first_chunk()?;
        let entries;
        (entries, rest) = after.split_at_checked(u32::from_le_bytes(*count) as usize * size_of::<Entry>())?;
        Some(Group { term, entries: entries.as_chunks().0 })
    })
}

/// Adds one group, with the postings of all `parts`, unless they have none.
pub fn write<'a>(chunk: &mut Vec<u8>, term: &[u8], parts: impl Iterator<Item = &'a [Entry]> + Clone) {
    let count = parts.clone().map(<[Entry]>::len).sum::<usize>() as u32;
    if count > 0
        && let Ok(length) = u8::try_from(term.len())
    {
        chunk.push(length);
        chunk.extend_from_slice(term);
        chunk.extend_from_slice(&count.to_le_bytes());
        parts.for_each(|entries| chunk.extend_from_slice(entries.as_flattened()));
    }
}

/// Sorts `groups` into chunks, each with its highest key. A term's postings keep their order.
pub fn pack<'a>(groups: impl Iterator<Item = Group<'a>>) -> Vec<(u32, Vec<u8>)> {
    let mut groups: Vec<_> = groups.map(|group| (key(group.term), group)).collect();
    // The stable sort merges the stretches that are in order already.
    groups.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.term.cmp(b.1.term)));
    let mut chunks = Vec::<(u32, Vec<u8>)>::new();
    let mut family = Vec::new();
    for of_key in groups.chunk_by(|a, b| a.0 == b.0) {
        family.clear();
        for of_term in of_key.chunk_by(|a, b| a.1.term == b.1.term) {
            write(&mut family, of_term[0].1.term, of_term.iter().map(|(_, group)| group.entries));
        }
        match chunks.last_mut().filter(|(_, chunk)| chunk.len() + family.len() <= CHUNK_BYTES) {
            Some((highest, chunk)) => {
                *highest = of_key[0].0;
                chunk.extend_from_slice(&family);
            }
            None => {
                let mut chunk = Vec::with_capacity(CHUNK_BYTES);
                chunk.extend_from_slice(&family);
                chunks.push((of_key[0].0, chunk));
            }
        }
    }
    chunks
}
