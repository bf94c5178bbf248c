//! The records around one record, and the links between them.

use serde::Serialize;

use crate::error::Result;
use crate::memory::{Memory, View};
use crate::record::{RecordId, Relation};

/// More than this cannot be read at a glance.
const NODES: usize = 40;

pub struct Graph {
    /// The nearest first.
    pub nodes: Vec<View>,
    pub edges: Vec<Edge>,
    pub truncated: bool,
}

#[derive(Serialize)]
pub struct Edge {
    from: RecordId,
    relation: Relation,
    to: RecordId,
    /// `to` says something else than when it was linked.
    changed: bool,
}

impl Memory {
    pub fn graph(&self, id: &str) -> Result<Graph> {
        let mut nodes = vec![self.show(id)?];
        let mut visited = 0;
        let mut truncated = false;
        while !truncated && let Some(node) = nodes.get(visited) {
            let mut around: Vec<RecordId> =
                node.record.body.links.iter().map(|link| link.to.clone()).collect();
            for relation in Relation::ALL {
                around.extend(self.store.linking(node.id(), *relation)?);
            }
            for id in around {
                let is_new = nodes.iter().all(|node| *node.id() != id);
                if is_new && let Some(stored) = self.get(&id)? {
                    truncated = nodes.len() == NODES;
                    if truncated {
                        break;
                    }
                    nodes.push(self.view(stored)?);
                }
            }
            visited += 1;
        }
        let links = nodes.iter().flat_map(|node| node.record.body.links.iter().map(move |link| (node, link)));
        let edges = links.filter_map(|(from, link)| {
            let now = &nodes.iter().find(|node| *node.id() == link.to)?.record.body;
            let changed = self
                .store
                .lineage(&link.to)
                .ok()?
                .at(&link.change)
                .is_some_and(|then| !then.body.says_the_same(now));
            Some(Edge { from: from.id().clone(), relation: link.relation, to: link.to.clone(), changed })
        });
        Ok(Graph { edges: edges.collect(), nodes, truncated })
    }
}
