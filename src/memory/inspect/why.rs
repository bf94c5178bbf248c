//! The path from observations to a conclusion.

use std::collections::HashSet;

use crate::error::Result;
use crate::memory::{Memory, View};
use crate::record::{ChangeId, Record, RecordId, Relation};

pub struct Step {
    pub id: RecordId,
    /// `None` if the record is purged, or is not on this machine.
    pub view: Option<View>,
    /// The later steps that rest on this one; none for the conclusion.
    pub uses: Vec<Use>,
}

pub struct Use {
    pub by: RecordId,
    pub relation: Relation,
    /// This step as it stood when it was relied on.
    pub then: Option<Record>,
    pub changed_since: bool,
}

impl Memory {
    /// What `id` rests on, each step after all that it rests on in turn; `id` itself is last.
    pub fn why(&self, id: &str) -> Result<Vec<Step>> {
        let conclusion = self.find(id)?.record.id;
        let mut steps = Vec::new();
        let mut edges = Vec::new();
        let mut seen = HashSet::new();
        // An explicit stack, since a path can be longer than the call stack is deep.
        let mut stack: Vec<(RecordId, Option<Option<View>>)> = vec![(conclusion, None)];
        while let Some((id, opened)) = stack.pop() {
            if let Some(view) = opened {
                steps.push(Step { id, view, uses: Vec::new() });
            } else if seen.insert(id.clone()) {
                let view = self.get(&id)?.map(|stored| self.view(stored)).transpose()?;
                let grounds = view.as_ref().map(|view| self.grounds(view)).transpose()?.unwrap_or_default();
                stack.push((id.clone(), Some(view)));
                stack.extend(grounds.iter().rev().map(|(ground, ..)| (ground.clone(), None)));
                edges.extend(grounds.into_iter().map(|ground| (id.clone(), ground)));
            }
        }
        let places: std::collections::HashMap<RecordId, usize> =
            steps.iter().map(|step| step.id.clone()).zip(0..).collect();
        for (by, (ground, relation, change)) in edges {
            let step = &mut steps[places[&ground]];
            let then = step
                .view
                .as_ref()
                .map(|_| self.store.lineage(&ground))
                .transpose()?
                .and_then(|lineage| lineage.at(&change));
            let changed_since = step
                .view
                .as_ref()
                .zip(then.as_ref())
                .is_some_and(|(now, then)| !now.record.body.says_the_same(&then.body));
            step.uses.push(Use { by, relation, then, changed_since });
        }
        Ok(steps)
    }

    /// What a record is derived from, and the evidence that points at it.
    fn grounds(&self, view: &View) -> Result<Vec<(RecordId, Relation, ChangeId)>> {
        let sources = view.record.body.links.iter().filter(|link| link.relation == Relation::DerivedFrom);
        let mut grounds: Vec<_> =
            sources.map(|link| (link.to.clone(), link.relation, link.change.clone())).collect();
        for relation in [Relation::Confirms, Relation::Refutes] {
            for evidence in self.live_linking(view.id(), relation)? {
                let lineage = self.store.lineage(&evidence.id)?;
                let linked =
                    lineage.versions().find(|(_, then)| then.body.linked(relation).any(|to| to == view.id()));
                grounds.push((
                    evidence.id,
                    relation,
                    linked.map_or(evidence.change, |(_, then)| then.change),
                ));
            }
        }
        Ok(grounds)
    }
}
