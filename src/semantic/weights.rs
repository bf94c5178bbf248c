//! A safetensors file, mapped into memory so that opening it reads almost nothing.

use std::fs::File;
use std::path::Path;

use memmap2::{Mmap, MmapMut};
use safetensors::SafeTensors;
use safetensors::tensor::Metadata;

use crate::error::{AtPath, Error, Result};

pub struct Weights {
    map: Mmap,
    start: usize,
    index: Metadata,
}

pub fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("{} is damaged ({cause}); run `okaeri model install` again", path.display()))
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Err(damaged(path, "it is missing"));
        }
        // SAFETY: okaeri replaces these files by renaming, and never writes into one.
        let map = unsafe { Mmap::map(&File::open(path).at("read", path)?) }.at("read", path)?;
        let (header, index) = SafeTensors::read_metadata(&map).map_err(|error| damaged(path, error))?;
        let start = size_of::<u64>() + header;
        if start.is_multiple_of(align_of::<f32>()) {
            return Ok(Self { map, start, index });
        }
        // Older tools do not align the numbers, as okaeri's own files do.
        let mut copy = MmapMut::map_anon(map.len() - start).at("read", path)?;
        copy.copy_from_slice(&map[start..]);
        Ok(Self { map: copy.make_read_only().at("read", path)?, start: 0, index })
    }

    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        let (start, end) = self.index.info(name)?.data_offsets;
        self.map.get(self.start + start..self.start + end)
    }

    pub fn floats(&self, name: &str) -> Option<&[f32]> {
        bytemuck::try_cast_slice(self.bytes(name)?).ok()
    }
}
