//! Users, their tokens, and what each is granted.

use serde::Serialize;

use super::sql::Parameter::Text;
use super::sql::{Row, Sql};
use crate::error::{Error, Result};
use crate::record::{random_token, sha256};
use crate::team::wire::{self, Role};

/// A token is named by this much of its hash.
const TOKEN_ID: usize = 12;

#[derive(Clone)]
pub struct Bearer {
    pub user: String,
    pub token_hash: String,
}

#[derive(Serialize)]
pub struct Account {
    pub name: String,
    /// Each one's id and when it was made.
    pub tokens: Vec<Vec<String>>,
    /// Each one's project and role.
    pub grants: Vec<Vec<String>>,
}

pub fn bearer(sql: &mut Sql, token: &str) -> Result<Option<Bearer>> {
    let token_hash = sha256(token.as_bytes());
    Ok(sql
        .column("SELECT owner FROM tokens WHERE hash = $1", &[&token_hash])?
        .pop()
        .map(|user| Bearer { user, token_hash }))
}

/// The project as the database names it, and the user's role. `None` if it is closed to them or
/// does not exist, which nobody can tell apart.
pub fn role(sql: &mut Sql, user: &str, project: &str) -> Result<Option<(String, Role)>> {
    if project == wire::USER_SPACE {
        return Ok(Some((format!("{project}{user}"), Role::Writer)));
    } else if wire::check_name("project", project).is_err() {
        return Ok(None);
    }
    let role =
        sql.column("SELECT role FROM grants WHERE owner = $1 AND project = $2", &[user, project])?.pop();
    role.map(|role| Ok((project.to_owned(), role.parse()?))).transpose()
}

fn ensure_user(sql: &mut Sql, name: &str) -> Result<()> {
    let found = sql.column("SELECT name FROM users WHERE name = $1", &[name])?.pop().map(drop);
    found.ok_or_else(|| Error::NotFound(format!("there is no user {name}; `user add {name}` makes one")))
}

/// Returns the first token.
pub fn add_user(sql: &mut Sql, name: &str) -> Result<String> {
    wire::check_name("user", name)?;
    if sql.column("INSERT INTO users VALUES ($1) ON CONFLICT DO NOTHING RETURNING name", &[name])?.is_empty()
    {
        return Err(Error::Clash(format!("{name} exists already; `user token {name}` makes another token")));
    }
    add_token(sql, name)
}

pub fn add_token(sql: &mut Sql, name: &str) -> Result<String> {
    ensure_user(sql, name)?;
    let token = random_token();
    let today = chrono::Utc::now().date_naive().to_string();
    sql.insert("tokens", 3, &[Text(&sha256(token.as_bytes())), Text(name), Text(&today)]).map(|()| token)
}

pub fn grant(sql: &mut Sql, name: &str, project: &str, role: Role) -> Result<()> {
    wire::check_name("project", project)?;
    ensure_user(sql, name)?;
    let statement =
        "INSERT INTO grants VALUES ($1, $2, $3) ON CONFLICT (owner, project) DO UPDATE SET role = $3";
    sql.column(statement, &[name, project, role.as_str()]).map(drop)
}

/// Takes away a project, or else one token, or else all of them. Returns how many there were.
pub fn revoke(sql: &mut Sql, name: &str, project: Option<&str>, token: Option<&str>) -> Result<usize> {
    ensure_user(sql, name)?;
    let id = token.map(|token| {
        if token.len() == TOKEN_ID {
            token.to_owned()
        } else {
            sha256(token.as_bytes())[..TOKEN_ID].to_owned()
        }
    });
    let gone = match (project, id) {
        (Some(project), _) => sql
            .column("DELETE FROM grants WHERE owner = $1 AND project = $2 RETURNING owner", &[name, project]),
        (_, Some(id)) => sql.column(
            &format!(
                "DELETE FROM tokens WHERE owner = $1 AND substr(hash, 1, {TOKEN_ID}) = $2 RETURNING owner"
            ),
            &[name, &id],
        ),
        _ => sql.column("DELETE FROM tokens WHERE owner = $1 RETURNING owner", &[name]),
    };
    Some(gone?.len()).filter(|count| *count > 0).ok_or_else(|| {
        Error::NotFound(format!("{name} has nothing of the kind; `user list` shows tokens and grants"))
    })
}

pub fn accounts(sql: &mut Sql) -> Result<Vec<Account>> {
    let tokens =
        format!("SELECT substr(hash, 1, {TOKEN_ID}), created_at FROM tokens WHERE owner = $1 ORDER BY 2, 1");
    let names = sql.column("SELECT name FROM users ORDER BY name", &[])?;
    let account = |name: String| {
        let grants =
            sql.rows("SELECT project, role FROM grants WHERE owner = $1 ORDER BY 1", &[Text(&name)])?;
        let grants = grants.iter().map(Row::texts).collect::<Result<_>>()?;
        let tokens = sql.rows(&tokens, &[Text(&name)])?.iter().map(Row::texts).collect::<Result<_>>()?;
        Ok(Account { tokens, grants, name })
    };
    names.into_iter().map(account).collect()
}
