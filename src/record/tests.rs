//! Changes and records for unit tests.

use serde_json::{Value, json};

use super::{Body, Change, Kind, Lineage, Record};

fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

/// A version of a note, with `envelope` and `body` set on it.
pub fn change(id: &str, parents: &[&str], envelope: Value, body: Value) -> Change {
    let body = with(json!(Body { text: "A note".to_owned(), ..Body::new(Kind::Observation) }), body);
    let change = json!({
        "id": id, "record": "note", "parents": parents, "project": "shop", "scope": "project",
        "action": "write", "author": "mira", "origin": "agent", "at": "2027-01-12T09:00:00Z", "body": body,
    });
    serde_json::from_value(with(change, envelope)).unwrap()
}

pub fn record(change: Change) -> Record {
    Lineage::new(vec![change]).current().unwrap()
}
