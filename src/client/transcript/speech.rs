//! What was said at the end of a conversation.

use super::item::{Item, Want};
use super::{REACH_BYTES, Transcript};
use crate::text::conversation::{AGENT_TURN_BYTES, SNAPSHOT_BYTES, Speaker, Turn};

/// How much of the conversation is read for a secret that its last exchange may repeat.
const EARLIER_BYTES: u64 = 32 << 10;

impl Transcript {
    /// About a snapshot's worth of turns after offset `from`, oldest first and past the guard.
    pub fn conversation(&self, from: u64) -> Vec<Turn> {
        let (mut turns, mut human_bytes, mut agent_bytes) = (Vec::new(), 0, 0);
        let mut collect = |from: u64, until_human: bool| {
            self.read(from, Want::Speech, |item, distance| {
                if let Item::Said(turn) = item {
                    let is_beyond = until_human && distance <= REACH_BYTES;
                    match turn.speaker {
                        _ if is_beyond => return Some(Want::HumanSpeech),
                        Speaker::Agent => agent_bytes += turn.text.len().min(AGENT_TURN_BYTES) + 10,
                        _ => human_bytes += turn.text.len() + 10,
                    }
                    turns.push(turn);
                }
                let is_full = human_bytes >= SNAPSHOT_BYTES || (until_human && human_bytes > 0);
                (!is_full).then_some(if until_human || human_bytes + agent_bytes >= SNAPSHOT_BYTES {
                    Want::HumanSpeech
                } else {
                    Want::Speech
                })
            });
            human_bytes
        };
        let near = self.length.saturating_sub(REACH_BYTES);
        if collect(from.max(near), false) == 0 && from < near {
            collect(from, true);
        }
        turns.into_iter().rev().map(|turn| self.without_secrets(turn)).collect()
    }

    /// The human's last messages, newest first, until they pass `bytes`.
    pub fn last_messages(&self, bytes: usize) -> Vec<Turn> {
        let (mut turns, mut total) = (Vec::new(), 0);
        for reach in [REACH_BYTES, self.length] {
            if turns.is_empty() {
                self.read(self.length.saturating_sub(reach), Want::HumanSpeech, |item, _| {
                    if let Item::Said(turn @ Turn { speaker: Speaker::Human, .. }) = item {
                        total += turn.text.len() + 3;
                        turns.push(turn);
                    }
                    (total <= bytes && (reach == REACH_BYTES || turns.is_empty()))
                        .then_some(Want::HumanSpeech)
                });
            }
        }
        turns.into_iter().map(|turn| self.without_secrets(turn)).collect()
    }

    /// The human's last request, and the agent's last words after it.
    pub fn last_exchange(&self) -> (Option<Turn>, Option<Turn>) {
        let (mut request, mut reply) = (None, None);
        self.read(self.length.saturating_sub(REACH_BYTES), Want::Speech, |item, _| {
            match item {
                Item::Said(turn) if turn.speaker == Speaker::Human => request = Some(turn),
                Item::Said(turn) if turn.speaker == Speaker::Agent && reply.is_none() => reply = Some(turn),
                _ => {}
            }
            request.is_none().then_some(if reply.is_some() { Want::HumanSpeech } else { Want::Speech })
        });
        self.learn_in(self.length.saturating_sub(EARLIER_BYTES)..self.length);
        let clean = |turn: Option<Turn>| turn.map(|turn| self.without_secrets(turn));
        (clean(request), clean(reply))
    }
}
