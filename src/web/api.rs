//! The routes that the page calls. They are the page's own, and no public interface.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use serde_json::{Map, Value, json};

use super::Site;
use crate::client::Client;
use crate::error::{Error, Result};
use crate::home::activity;
use crate::http::{self, Refusal};
use crate::memory::{Filter, Memory, Target, View};
use crate::record::{Fields, Kind, Layer, Scope, Status};
use crate::render;
use crate::render::brief::Request;
use crate::text::plain::clip;

const LISTED_BYTES: usize = 1_000;
const COLUMN: usize = 100;
const FINDINGS: usize = 200;

type Parameters = HashMap<String, String>;

pub fn routes() -> Router<Arc<Site>> {
    let read = |answer: fn(&Memory, &Parameters) -> Result<Value>| -> MethodRouter<Arc<Site>> {
        get(move |State(site), Path(path): Path<Parameters>, Query(mut given): Query<Parameters>| {
            given.extend(path);
            with_memory(site, given, move |memory, given| answer(memory, given))
        })
    };
    let write = post(|State(site), Path((id, action)): Path<(String, String)>, Query(given), Json(body)| {
        with_memory(site, given, move |memory, _| act(memory, &id, &action, &body))
    });
    Router::new()
        .route("/projects", read(projects))
        .route("/version", read(version))
        .route("/records", read(records))
        .route("/records/{id}", read(record))
        .route("/records/{id}/graph", read(graph))
        .route("/records/{id}/{action}", write)
        .route("/board", read(board))
        .route("/review", read(review))
        .route("/brief", read(brief))
        .route("/stats", read(|memory, _| Ok(json!(memory.stats()?))))
}

/// The store is opened afresh for each request, so the page is never behind the agents.
async fn with_memory(
    site: Arc<Site>,
    given: Parameters,
    answer: impl FnOnce(&mut Memory, &Parameters) -> Result<Value> + Send + 'static,
) -> Result<Json<Value>, Refusal> {
    http::blocking(move || {
        let config = site.environment.config();
        let mut memory = site.environment.memory(&site.folder, site.origin, config)?;
        if let Some(project) = filled(&given, "project").filter(|id| *id != memory.here.project.id.as_str()) {
            memory = memory.turn_to(project)?;
        }
        Ok(Json(answer(&mut memory, &given)?))
    })
    .await
}

fn filled<'a>(given: &'a Parameters, name: &str) -> Option<&'a str> {
    given.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
}

fn shortened(mut record: Value) -> Value {
    record["text"] = json!(clip(record["text"].as_str().unwrap_or_default(), LISTED_BYTES));
    record
}

fn listed<'a>(memory: &Memory, views: impl IntoIterator<Item = &'a View>) -> Result<Value> {
    views.into_iter().map(|view| render::json(memory, view).map(shortened)).collect()
}

fn projects(memory: &Memory, _: &Parameters) -> Result<Value> {
    let mut projects = memory.projects()?;
    if !memory.here.registered {
        projects.push(memory.here.project.clone());
    }
    Ok(json!({
        "current": memory.here.project.id, "projects": projects, "kinds": Kind::WORDS, "layers": Layer::WORDS,
        "statuses": Status::WORDS, "scopes": Scope::WORDS,
        "states": {"task": Kind::Task.states(), "hypothesis": Kind::Hypothesis.states()},
    }))
}

fn version(memory: &Memory, _: &Parameters) -> Result<Value> {
    // The file's time also moves with a write that makes no change, such as a dismissal.
    let home = memory.home();
    let seq = memory.position()?;
    let written = home.database().metadata().and_then(|file| file.modified()).ok();
    Ok(json!({"version": format!("{seq} {} {written:?}", activity::length(home))}))
}

fn records(memory: &Memory, given: &Parameters) -> Result<Value> {
    let filter = Filter {
        kind: filled(given, "kind").map(str::parse).transpose()?,
        layer: filled(given, "layer").map(str::parse).transpose()?,
        status: filled(given, "status").map(str::parse).transpose()?,
        scope: filled(given, "scope").map(str::parse).transpose()?,
        ..Filter::default()
    };
    let number = |name: &str| filled(given, name).and_then(|number| number.parse::<u32>().ok());
    let offset = number("offset").unwrap_or(0) as usize;
    let limit = number("limit").unwrap_or(50) as usize;
    let mut records: Vec<Value> = match filled(given, "q") {
        Some(query) => {
            let hits = memory.search(query, &filter, offset + limit + 1)?;
            hits.iter()
                .skip(offset)
                .map(|hit| render::hit_json(memory, hit).map(shortened))
                .collect::<Result<_>>()?
        }
        None => {
            let views = memory.list(&filter, offset + limit + 1)?;
            views
                .iter()
                .skip(offset)
                .map(|view| render::json(memory, view).map(shortened))
                .collect::<Result<_>>()?
        }
    };
    let more = records.len() > limit;
    records.truncate(limit);
    Ok(json!({"records": records, "more": more}))
}

fn record(memory: &Memory, given: &Parameters) -> Result<Value> {
    let history = memory.history(&given["id"])?;
    let history: Value =
        history.iter().map(|revision| render::revision_json(memory, revision)).collect::<Result<_>>()?;
    Ok(json!({"record": render::json(memory, &memory.show(&given["id"])?)?, "history": history}))
}

fn graph(memory: &Memory, given: &Parameters) -> Result<Value> {
    let graph = memory.graph(&given["id"])?;
    Ok(json!({"nodes": listed(memory, &graph.nodes)?, "edges": graph.edges, "truncated": graph.truncated}))
}

fn board(memory: &Memory, _: &Parameters) -> Result<Value> {
    let board = memory.board(None)?;
    let column = |views: &[View]| listed(memory, views.iter().take(COLUMN));
    Ok(json!({
        "open": column(&board.open)?, "active": column(&board.active)?, "done": column(&board.done)?,
        "counts": {"open": board.open.len(), "active": board.active.len(), "done": board.done.len()},
        "reminders": column(&memory.reminders(COLUMN as u32)?)?,
    }))
}

fn review(memory: &Memory, _: &Parameters) -> Result<Value> {
    let findings = memory.review(&Client::instruction_files())?;
    let first = findings.iter().take(FINDINGS).map(|finding| render::finding_json(memory, finding));
    Ok(json!({"findings": first.collect::<Result<Value>>()?, "total": findings.len()}))
}

fn brief(memory: &Memory, _: &Parameters) -> Result<Value> {
    let request = Request {
        instruction_files: &Client::instruction_files(),
        has_rule_hook: true,
        ..Request::default()
    };
    Ok(render::brief(memory, &request)?.json())
}

fn act(memory: &mut Memory, id: &str, action: &str, body: &Value) -> Result<Value> {
    let version = body["version"].as_u64().and_then(|version| version.try_into().ok());
    let saved = memory.write(|writer| match action {
        "edit" => {
            let (fields, _) =
                Fields::default().with_json(body["fields"].as_object().unwrap_or(&Map::new()))?;
            writer.edit(id, &fields, version).map(Some)
        }
        "restore" => writer.restore(id, version).map(Some),
        "forget" => writer.forget(&Target::Id(id)).map(|_| None),
        "dismiss" => writer.dismiss(id).map(|_| None),
        "keep" => {
            writer.keep(id, body["concern"].as_str().unwrap_or_default().parse()?, version).map(|()| None)
        }
        "decline" => writer.turn_down(id, version).map(|()| None),
        "decide" => {
            let decision = body["decision"].as_str().unwrap_or_default().parse()?;
            writer.decide(id, version.unwrap_or(0), decision, body["text"].as_str()).map(Some)
        }
        "settle" => writer.settle(id, version).map(|_| None),
        _ => Err(Error::NotFound(format!("there is no action `{action}`"))),
    })?;
    match saved {
        Some(saved) => render::saved_json(memory, &saved),
        None => render::json(memory, &memory.show(id)?),
    }
}
