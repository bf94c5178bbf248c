//! Ids and hashes.

use sha2::{Digest, Sha256};

use crate::error::Error;

/// Crockford's base 32: no letters that read like digits.
const ALPHABET: &[u8; 32] = b"abcdefghjkmnpqrstvwxyz0123456789";
const LETTERS: u8 = 22;

/// An id starts with a letter, so that no model, shell or YAML reader takes it for a number.
fn spell(bytes: &[u8]) -> String {
    let pick = |(at, byte): (usize, &u8)| ALPHABET[usize::from(byte % if at == 0 { LETTERS } else { 32 })];
    bytes.iter().enumerate().map(pick).map(char::from).collect()
}

fn hash_parts(parts: &[&str]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// A short stable name for `parts`, safe to use as a file name.
pub fn digest(parts: &[&str]) -> String {
    spell(&hash_parts(parts)[..14])
}

/// The same as a number, for where there are very many.
pub fn number_for(parts: &[&str]) -> i64 {
    let hash = hash_parts(parts);
    i64::from_le_bytes(std::array::from_fn(|at| hash[at]))
}

/// 199 random bits, behind the prefix by which the guard knows them.
pub fn random_token() -> String {
    format!("okt_{}{}", ChangeId::random(), ChangeId::random())
}

/// What `sha256sum` prints.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $length:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            pub fn random() -> Self {
                let mut bytes = [0; $length];
                getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
                Self(spell(&bytes))
            }

            /// The same id for the same `parts` on every run, which makes a write repeatable.
            #[cfg_attr(not(feature = "server"), allow(unused, reason = "only the server derives some sorts of id"))]
            pub fn derived(parts: &[&str]) -> Self {
                Self(spell(&hash_parts(parts)[..$length]))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        /// Ids arrive in files and over the network, and end up in file names and briefs.
        impl TryFrom<String> for $name {
            type Error = Error;

            fn try_from(id: String) -> Result<Self, Error> {
                let plain = id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
                if plain && (4..=40).contains(&id.len()) {
                    Ok(Self(id))
                } else {
                    Err(Error::invalid("an id is 4 to 40 lower-case Latin letters and digits"))
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

id!(
    /// 49 bits: short to type, and a clash among 100,000 records has odds of 1 in 150,000.
    RecordId, 10
);
id!(ChangeId, 20);
id!(ProjectId, 10);

impl ChangeId {
    /// The id that the change has in a copy of its record, made for `project`.
    pub fn copied_to(&self, project: &ProjectId) -> Self {
        Self::derived(&[project.as_str(), self.as_str()])
    }
}

impl ProjectId {
    /// Where a record of `scope` lives that is saved in this project.
    pub fn for_scope(&self, scope: super::Scope) -> Self {
        if scope == super::Scope::User { Self::user() } else { self.clone() }
    }

    /// Where user-scope records live. No random id spells it, as the alphabet has no `u`.
    pub fn user() -> Self {
        Self("user".to_owned())
    }

    pub fn is_user(&self) -> bool {
        self.0 == "user"
    }
}
