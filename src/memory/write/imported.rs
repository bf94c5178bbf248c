//! Telling what an import put into a record from what has been corrected in it since.

use crate::error::Result;
use crate::memory::Memory;
use crate::record::{Body, Fields, Origin, Record, RecordId};

/// A record that an import made or has followed.
pub(in crate::memory) struct Earlier {
    pub record: Record,
    pub is_live: bool,
    /// Its text, title, context, kind and paths as its file last gave them.
    pub as_imported: Body,
    /// An import forgot it, when its note had left the file.
    pub has_left_file: bool,
}

impl Earlier {
    pub fn is_corrected(&self) -> bool {
        self.record.body.text != self.as_imported.text
    }

    /// Those of a note's fields that the file has changed and nobody has corrected here.
    pub fn news_in(&self, note: &Fields) -> Fields {
        let now = &self.record.body;
        let then = &self.as_imported;
        let tags = [now.tags.clone(), note.tags.clone().unwrap_or_default()].concat();
        Fields {
            text: if now.text == then.text { note.text.clone() } else { None },
            title: if now.title == then.title { note.title.clone() } else { None },
            context: if now.context == then.context { note.context.clone() } else { None },
            kind: if now.kind == then.kind { note.kind } else { None },
            on_paths: if now.on_paths == then.on_paths {
                Some(note.on_paths.clone().unwrap_or_default())
            } else {
                None
            },
            scope: None,
            tags: Some(tags),
            ..note.clone()
        }
    }
}

impl Memory {
    /// `None` once it is purged.
    pub(in crate::memory) fn earlier(&self, id: &RecordId) -> Result<Option<Earlier>> {
        let Some(stored) = self.get(id)? else { return Ok(None) };
        let mut as_imported = stored.record.body.clone();
        let mut has_left_file = false;
        if stored.record.version > 1 {
            let lineage = self.store.lineage(id)?;
            let mut before: Option<&Body> = None;
            for change in lineage.changes() {
                let Some(body) = &change.body else { continue };
                has_left_file = change.origin == Origin::Import && body.forgotten;
                match before {
                    None => as_imported = body.clone(),
                    Some(before) if change.origin == Origin::Import => {
                        take_changes(&mut as_imported, before, body)
                    }
                    Some(_) => {}
                }
                before = Some(body);
            }
        }
        has_left_file &= stored.record.body.forgotten;
        Ok(Some(Earlier { record: stored.record, is_live: stored.live, as_imported, has_left_file }))
    }
}

fn take_changes(into: &mut Body, before: &Body, after: &Body) {
    if after.text != before.text {
        into.text = after.text.clone();
    }
    if after.title != before.title {
        into.title = after.title.clone();
    }
    if after.context != before.context {
        into.context = after.context.clone();
    }
    if after.on_paths != before.on_paths {
        into.on_paths = after.on_paths.clone();
    }
    if after.kind != before.kind {
        into.kind = after.kind;
    }
}
