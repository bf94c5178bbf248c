//! The lines of a stream of any length, in bounded memory, however the text was saved.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::error::{Error, Result};
use crate::files;

/// A document at its limit with every character escaped still fits.
const LINE_BYTES: u64 = 4 << 20;

pub struct Lines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    ready: VecDeque<Result<String>>,
    number: usize,
    ended: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        // UTF-8 passes as it is, so that a bad byte is refused with its line and not replaced.
        let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Self {
            input: BufReader::with_capacity(1 << 20, input),
            ready: VecDeque::new(),
            number: 0,
            ended: false,
        }
    }

    /// Whether another line can be had without waiting for the writer.
    pub fn has_more_ready(&self) -> bool {
        !self.ready.is_empty() || self.input.buffer().trim_ascii_start().contains(&b'\n')
    }

    fn read_more(&mut self) -> std::io::Result<()> {
        let mut bytes = Vec::new();
        self.ended = (&mut self.input).take(LINE_BYTES + 1).read_until(b'\n', &mut bytes)? == 0;
        if bytes.len() as u64 > LINE_BYTES {
            self.input.skip_until(b'\n')?;
            self.ready.push_back(Err(Error::invalid("it is over the limit of 4 MB; split it")));
            return Ok(());
        }
        match files::decode(&bytes) {
            Ok(text) => self.ready.extend(text.lines().map(|line| Ok(line.to_owned()))),
            Err(_) => {
                self.ready.push_back(Err(Error::invalid("it is not UTF-8 or UTF-16; save the file as UTF-8")))
            }
        }
        Ok(())
    }
}

/// Each line that is not blank, with its number.
impl<R: Read> Iterator for Lines<R> {
    type Item = (usize, Result<String>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(line) = self.ready.pop_front() {
                self.number += 1;
                if !line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
                    return Some((self.number, line));
                }
            } else if self.ended {
                return None;
            } else if let Err(error) = self.read_more() {
                self.ended = true;
                self.ready.push_back(Err(Error::Invalid(format!("it cannot be read: {error}"))));
            }
        }
    }
}
