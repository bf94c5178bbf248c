//! What every request passes first: the token, the rate, the size and the request log.

use std::collections::HashMap;
use std::io::Write;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{ConnectInfo, MatchedPath, Path, Request, State};
use axum::http::{Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, RequestExt};

use super::access::{self, Bearer};
use super::database::Database;
use crate::http::{self, Refusal};
use crate::record::Scope;
use crate::team::wire::{self, Role};

const WINDOW: Duration = Duration::from_secs(60);
const BODY_TIME: Duration = Duration::from_secs(60);

pub struct Server {
    pub database: Database,
    /// Requests a minute, for each token on this replica. Those with no valid token count by address.
    pub rate: u32,
    pub window: Mutex<(Instant, HashMap<String, u32>)>,
}

/// Who is calling, and the project that they have been let into.
#[derive(Clone)]
pub struct Admitted {
    pub bearer: Bearer,
    pub project: String,
    pub role: Role,
    pub scope: Scope,
    pub body: Bytes,
}

/// One line a request. It has the route's pattern, and nothing that a caller chose freely.
pub async fn note(request: Request, next: Next) -> Response {
    let route =
        request.extensions().get::<MatchedPath>().map_or("-".to_owned(), |route| route.as_str().to_owned());
    let start = Instant::now();
    let method = [Method::GET, Method::POST].into_iter().find(|method| method == request.method());
    let response = next.run(request).await;
    let (user, project) =
        response.extensions().get::<(String, String)>().cloned().unwrap_or(("-".to_owned(), "-".to_owned()));
    let time = chrono::Utc::now().format("%FT%TZ");
    let method = method.as_ref().map_or("OTHER", Method::as_str);
    let line = format!(
        "{time} {method} {route} {} {}ms user={user} project={project}\n",
        response.status().as_u16(),
        start.elapsed().as_millis()
    );
    let _ = std::io::stderr().write_all(line.as_bytes());
    response
}

impl Server {
    /// Counts a request. If it is one too many, returns how long to wait.
    fn throttle(&self, key: String) -> Option<Duration> {
        let mut window = self.window.lock().unwrap_or_else(PoisonError::into_inner);
        if window.0.elapsed() >= WINDOW {
            *window = (Instant::now(), HashMap::new());
        }
        let count = window.1.entry(key).or_default();
        *count = count.saturating_add(1);
        (*count > self.rate).then(|| WINDOW.saturating_sub(window.0.elapsed()))
    }
}

pub async fn admit(
    State(server): State<Arc<Server>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let name = request.extract_parts::<Path<String>>().await.map_or(String::new(), |name| name.0);
    let token = http::bearer(request.headers()).map(str::to_owned);
    let shared = server.clone();
    let scope = if name == wire::USER_SPACE { Scope::User } else { Scope::Project };
    let found = http::blocking(move || {
        let Some(token) = token else { return Ok(None) };
        Ok(shared.database.read(|sql| {
            access::bearer(sql, &token)?
                .map(|bearer| Ok((access::role(sql, &bearer.user, &name)?, bearer)))
                .transpose()
        })?)
    });
    let found = found.await?;
    if let Some(wait) =
        server.throttle(found.as_ref().map_or(peer.ip().to_string(), |(_, bearer)| bearer.token_hash.clone()))
    {
        let refusal = Refusal(
            StatusCode::TOO_MANY_REQUESTS,
            format!("the limit is {} requests a minute; wait and try again", server.rate),
        );
        return Ok(([(header::RETRY_AFTER, wait.as_secs() + 1)], refusal).into_response());
    }
    let Some((grant, bearer)) = found else {
        let refusal =
            Refusal::new(StatusCode::UNAUTHORIZED, "send a valid token as `Authorization: Bearer TOKEN`");
        return Ok(([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response());
    };
    let who = (bearer.user.clone(), grant.as_ref().map_or("-".to_owned(), |(project, _)| project.clone()));
    let outcome = async {
        let (project, role) =
            grant.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "there is no such project"))?;
        if role == Role::Reader && request.method() == Method::POST {
            return Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "you may only read this project; ask to be made a writer",
            ));
        }
        let (mut parts, body) = request.into_parts();
        let too_large = || {
            Refusal::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "the body is over the limit of 8 MB; send less at once",
            )
        };
        if axum::body::HttpBody::size_hint(&body).lower() > wire::BODY_BYTES as u64 {
            return Err(too_large());
        }
        let body = tokio::time::timeout(BODY_TIME, axum::body::to_bytes(body, wire::BODY_BYTES)).await;
        let body = body.map_err(|_| {
            Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body took over a minute to arrive")
        })?;
        parts.extensions.insert(Admitted {
            bearer,
            project,
            role,
            scope,
            body: body.map_err(|_| too_large())?,
        });
        Ok(next.run(Request::from_parts(parts, Default::default())).await)
    };
    Ok((Extension(who), outcome.await).into_response())
}
