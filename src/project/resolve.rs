//! Matching a place to the checkouts that the store knows.

use std::path::{Path, PathBuf};

use super::place::{GitRepository, Place, UNSURE, holds_commit, identity};
use super::remote;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::record::{Checkout, Project};
use crate::record::{ProjectId, unknown_word};
use crate::store::{Store, Transaction, off};

#[derive(Clone, Debug)]
pub struct Resolution {
    /// Until `registered`, a project that the first write will create.
    pub project: Project,
    pub registered: bool,
    /// What the paths of sources start from: the worktree, or the project's folder outside git.
    pub root: PathBuf,
    /// Another project that has this repository's remote. Nothing is merged unless the user says so.
    pub rival: Option<Project>,
    /// This place as the store should know it.
    pub checkout: Checkout,
    is_saved: bool,
}

impl Resolution {
    /// A project that has no folder on this machine.
    #[cfg(feature = "server")]
    pub fn detached(project: Project) -> Self {
        let checkout = new_checkout(Path::new(""), String::new(), false);
        Self { project, registered: true, root: PathBuf::new(), rival: None, checkout, is_saved: true }
    }
}

/// Reads only; what it learns is saved by the next write.
pub fn resolve(store: &Store, place: &Place) -> Result<Resolution> {
    let known = store.checkouts()?;
    let (checkout, rival) = match &place.repository {
        Some(repository) => of_repository(repository, &known),
        None => (of_folder(place, &known), None),
    };
    let stored = store.project(&checkout.project)?;
    let root = place
        .repository
        .as_ref()
        .map_or_else(|| PathBuf::from(&checkout.path), |found| found.worktree.clone());
    let folder_name = place.main_folder().file_name().map(|name| name.to_string_lossy());
    let name = crate::guard::clean(folder_name.as_deref().unwrap_or("root")).into_owned();
    Ok(Resolution {
        registered: stored.is_some(),
        project: stored.unwrap_or_else(|| Project {
            id: checkout.project.clone(),
            name,
            off: is_marked_off(store.home(), place),
        }),
        root,
        rival: rival.map(|id| store.project(&id)).transpose()?.flatten(),
        is_saved: known.contains(&checkout),
        checkout,
    })
}

/// Whether okaeri was switched off for this place, as far as that can be told without the store.
pub fn is_marked_off(home: &Home, place: &Place) -> bool {
    match &place.repository {
        Some(repository) => {
            let mut names = [&repository.identity].into_iter().chain(&repository.remote);
            names.any(|name| off::is_marked(home, name))
        }
        None => own_folders(place).filter_map(identity).any(|name| off::is_marked(home, &name)),
    }
}

/// Resolves under the writer's lock, and saves the project and the place if they are new.
pub fn register(transaction: &Transaction, place: &Place) -> Result<Resolution> {
    let mut resolution = resolve(transaction, place)?;
    if !resolution.registered {
        resolution.project.name = unused_name(transaction, &resolution.project.name)?;
        transaction.save_project(&resolution.project)?;
        resolution.registered = true;
    }
    let lacks_witness = resolution.checkout.git && resolution.checkout.witness.is_none();
    let witness = if lacks_witness { place.witness() } else { None };
    if !resolution.is_saved || witness.is_some() {
        resolution.checkout.witness = witness.or(resolution.checkout.witness);
        transaction.save_checkout(&resolution.checkout)?;
        return resolve(transaction, place);
    }
    Ok(resolution)
}

/// `name`, or `name-2` for a namesake, so that a name always means one project.
pub fn unused_name(store: &Store, name: &str) -> Result<String> {
    let taken = store.projects()?;
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}-{number}")));
    Ok(names.find(|name| taken.iter().all(|project| project.name != *name)).unwrap_or_default())
}

/// The project with this name or id.
pub fn find(store: &Store, name: &str) -> Result<Project> {
    let projects = store.projects()?;
    let names: Vec<&str> = projects.iter().map(|project| project.name.as_str()).collect();
    let found = projects.iter().find(|project| project.name == name || project.id.as_str() == name);
    found.cloned().ok_or_else(|| match names[..] {
        [] => {
            Error::NotFound(format!("there is no project `{name}`; a project appears with its first record"))
        }
        _ => Error::NotFound(unknown_word("project", name, &names).to_string()),
    })
}

fn new_checkout(path: &Path, identity: String, git: bool) -> Checkout {
    let path = path.to_string_lossy().into_owned();
    Checkout {
        n: None,
        project: ProjectId::random(),
        path,
        identity,
        git,
        remote: None,
        witness: None,
        pinned: false,
    }
}

fn of_repository(repository: &GitRepository, known: &[Checkout]) -> (Checkout, Option<ProjectId>) {
    let mut here = new_checkout(&repository.common_dir, repository.identity.clone(), true);
    here.remote = repository.remote.clone();
    let own = known
        .iter()
        .rev()
        .find(|checkout| checkout.git && checkout.identity == here.identity && is_same(checkout, &here));
    let own = own.or_else(|| known.iter().rev().find(|checkout| checkout.git && is_same(checkout, &here)));
    // A folder that had memory before `git init` keeps it.
    let own = own.or_else(|| folder_at(&repository.worktree, known));
    let by_remote = |recheck_all: bool| {
        let others = known.iter().filter(|other| other.git && other.n != own.and_then(|own| own.n));
        let mut sharing =
            others.filter(|other| here.remote.is_some() && (recheck_all || other.remote == here.remote));
        let found = sharing.find(|other| {
            let remote = present_remote(other).unwrap_or(other.remote.clone());
            remote == here.remote && !has_split_off(other, &remote, known)
        });
        found.map(|other| other.project.clone())
    };
    match own {
        Some(own) if !has_split_off(own, &here.remote, known) => {
            let rival = by_remote(false).filter(|project| *project != own.project && !own.pinned);
            let project = own.project.clone();
            let witness = own.witness.clone();
            (Checkout { n: own.n, project, witness, pinned: own.pinned, ..here }, rival)
        }
        // Remotes are saved only by writes, so for a newcomer the others' are read afresh.
        _ => {
            let project = by_remote(false).or_else(|| by_remote(true)).unwrap_or(here.project);
            (Checkout { n: own.and_then(|own| own.n), project, ..here }, None)
        }
    }
}

/// Whether the repository `here` is the one that `known` was saved for.
fn is_same(known: &Checkout, here: &Checkout) -> bool {
    let witnessed = || known.witness.as_ref().map(|commit| holds_commit(Path::new(&here.path), commit));
    if known.identity == here.identity {
        !known.identity.starts_with(UNSURE) || witnessed().unwrap_or(known.path == here.path)
    } else {
        // Restored from a backup or cloned again in place, unless the first one was only moved away.
        known.path == here.path && known.remote == here.remote && witnessed().unwrap_or(false)
    }
}

/// The remote that a checkout has now; `None` if the checkout is gone.
fn present_remote(checkout: &Checkout) -> Option<Option<String>> {
    let path = Path::new(&checkout.path);
    (identity(path)? == checkout.identity).then(|| remote::of(path))
}

/// A checkout given a new remote leaves its project only if another one still uses the old remote.
fn has_split_off(checkout: &Checkout, remote: &Option<String>, known: &[Checkout]) -> bool {
    let is_sibling =
        |other: &&Checkout| other.git && other.n != checkout.n && other.project == checkout.project;
    !checkout.pinned
        && checkout.remote.is_some()
        && remote.is_some()
        && *remote != checkout.remote
        && known
            .iter()
            .filter(is_sibling)
            .any(|other| present_remote(other).as_ref() == Some(&checkout.remote))
}

/// The folders whose project a place outside git may belong to, the nearest first.
fn own_folders(place: &Place) -> impl Iterator<Item = &Path> {
    place.folder.ancestors().filter(|ancestor| {
        *ancestor == place.folder
            || (Some(*ancestor) != place.user_home.as_deref() && ancestor.parent().is_some())
    })
}

fn of_folder(place: &Place, known: &[Checkout]) -> Checkout {
    let nearest = own_folders(place).find_map(|ancestor| Some((ancestor, folder_at(ancestor, known)?)));
    let folder = nearest.map_or(place.folder.as_path(), |(folder, _)| folder);
    let here = new_checkout(folder, identity(folder).unwrap_or_default(), false);
    match nearest {
        Some((_, own)) => Checkout { n: own.n, project: own.project.clone(), pinned: own.pinned, ..here },
        None => here,
    }
}

fn folder_at<'a>(folder: &Path, known: &'a [Checkout]) -> Option<&'a Checkout> {
    let mut folders = known.iter().rev().filter(|checkout| !checkout.git).peekable();
    folders.peek()?;
    // A folder that is gone, as when a spooled write is taken in late, can only go by its path.
    let identity = identity(folder);
    folders.find(|checkout| match &identity {
        Some(identity) if !identity.starts_with(UNSURE) => *identity == checkout.identity,
        _ => Path::new(&checkout.path) == folder,
    })
}
