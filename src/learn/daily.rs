//! The run that the person has allowed once a day.

use std::path::Path;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Course, Reader};
use crate::environment::Environment;
use crate::error::Result;
use crate::home::bookkeeping::Page;
use crate::home::learning::Learning;
use crate::record::Origin;

/// For all projects together.
pub const REQUESTS: usize = 5;

#[derive(Default, Serialize, Deserialize)]
struct Spent {
    day: NaiveDate,
    requests: usize,
}

/// For the project of `folder`, whose archive is current. A failure is left for the next session's start.
pub fn run_if_due(environment: &Environment, folder: &Path) -> Result<()> {
    let config = environment.config();
    if !config.learn_daily || environment.is_in_reader {
        return Ok(());
    }
    let memory = environment.memory(folder, Origin::Learned, config)?;
    let page = Learning::page(memory.home(), memory.place.main_folder());
    let today = Some(memory.today());
    if page.read().day == today {
        return Ok(());
    }
    let _lock = super::lock(memory.home())?;
    let mut courses = super::plan(environment, memory, None, false)?;
    // The day is claimed first, so that a run which keeps failing or being killed spends no more.
    if courses.is_empty() || page.update(|page| std::mem::replace(&mut page.day, today))? == today {
        return Ok(());
    }
    let outcome = read(environment, &mut courses);
    courses[0].conclude()?;
    page.update(|page| page.failure = outcome.err().map(|error| error.to_string()))
}

fn read(environment: &Environment, courses: &mut [Course]) -> Result<()> {
    let config = &courses[0].memory.config;
    let reader = Reader::chosen(environment, None, config, courses)?.start(environment, config)?;
    let course = &mut courses[0];
    let today = course.memory.today();
    let claim = |spent: &mut Spent| {
        if spent.day != today {
            *spent = Spent { day: today, requests: 0 };
        }
        spent.requests += 1;
        spent.requests <= REQUESTS
    };
    while !course.is_done() && Page::new(&environment.home, "learn-requests", &[], false).update(claim)? {
        course.step(&reader)?;
    }
    Ok(())
}
