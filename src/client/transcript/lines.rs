//! The lines of a file from last to first, in bounded memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

/// Small, since fresh memory costs more than another read.
const CHUNK: usize = 48 << 10;
/// A longer line is an image or a tool's output, and is passed over.
const MAX_LINE: usize = 2 << 20;

pub struct Backwards<'a> {
    file: &'a File,
    floor: u64,
    /// `buffer[..end]` is what has not been returned yet, and starts at `offset` in the file.
    buffer: Vec<u8>,
    offset: u64,
    end: usize,
    in_long_line: bool,
}

impl<'a> Backwards<'a> {
    pub fn new(file: &'a File, floor: u64, length: u64) -> Self {
        Self {
            file,
            floor: floor.min(length),
            buffer: Vec::new(),
            offset: length,
            end: 0,
            in_long_line: false,
        }
    }

    /// The next line up, and its offset. The one that `floor` falls in comes without its start.
    pub fn next(&mut self) -> Option<(&[u8], u64)> {
        loop {
            let newline = memchr::memrchr(b'\n', &self.buffer[..self.end]);
            if newline.is_none() && self.offset > self.floor {
                self.read_earlier()?;
                continue;
            } else if self.end == 0 {
                return None;
            }
            let line = newline.map_or(0, |at| at + 1)..self.end;
            self.end = newline.unwrap_or(0);
            if !std::mem::take(&mut self.in_long_line) && !line.is_empty() {
                return Some((&self.buffer[line.clone()], self.offset + line.start as u64));
            }
        }
    }

    fn read_earlier(&mut self) -> Option<()> {
        if self.in_long_line || self.end > MAX_LINE {
            (self.in_long_line, self.end) = (true, 0);
        }
        let count = (self.offset - self.floor).min(CHUNK.max(self.end) as u64) as usize;
        self.offset -= count as u64;
        self.buffer.reserve((2 * CHUNK).saturating_sub(self.buffer.len()));
        self.buffer.resize(self.buffer.len().max(count + self.end), 0);
        self.buffer.copy_within(..self.end, count);
        self.end += count;
        self.file.seek(SeekFrom::Start(self.offset)).ok()?;
        self.file.read_exact(&mut self.buffer[..count]).ok()
    }
}
