//! The training runs of a reproduction. Each is saved under a name made from all its settings.

use super::paper::{SCHEMES, STEPS};
use crate::failure::Outcome;
use crate::files::{Output, read_model};
use shnn::{Device, Job, Learned, Recipe, Scheme, Settings, Source, System};
use std::path::{Path, PathBuf};
use std::{fmt, hash::Hasher, time::Instant};

/// The paper's methods are limited by their order, not by the fit, so `lm` needs little time.
const REPRODUCTION_SECONDS: f64 = 15.0;

/// Which cells there are.
pub struct Grid {
    pub systems: Vec<System>,
    pub recipe: Option<Recipe>,
    pub seed: u64,
    pub time_limit: Option<f64>,
}

#[derive(Clone, PartialEq)]
pub struct Cell {
    system: System,
    pub settings: Settings,
}

impl Grid {
    /// What `shnn train --scheme midpoint` does.
    pub fn best(&self, system: System, h: f64) -> Cell {
        let (h, scheme, seed) = (Some(h), Some(Scheme::Midpoint), Some(self.seed));
        Cell {
            system,
            settings: Settings { h, scheme, seed, time_limit: self.time_limit, ..Settings::default() },
        }
    }

    /// The same through the exact flow.
    pub fn exact(&self, system: System, h: f64) -> Cell {
        Cell { system, settings: Settings { scheme: Some(Scheme::Exact), ..self.best(system, h).settings } }
    }

    /// The paper's experiment, with its raw angles.
    pub fn reproduction(&self, system: System, h: f64, scheme: Scheme) -> Cell {
        let time_limit = self.time_limit.or(self.recipe.is_none().then_some(REPRODUCTION_SECONDS));
        let (scheme, recipe) = (Some(scheme), self.recipe);
        Cell {
            system,
            settings: Settings {
                scheme,
                recipe,
                raw_angles: true,
                time_limit,
                ..self.best(system, h).settings
            },
        }
    }

    /// Cells of like cost follow each other, so that taking every Nth shares out the work evenly.
    pub fn cells(&self) -> Vec<Cell> {
        let of_system = |&system: &System| {
            let reproductions = STEPS
                .into_iter()
                .flat_map(move |h| SCHEMES.map(|scheme| self.reproduction(system, h, scheme)));
            reproductions
                .chain(STEPS.map(|h| self.best(system, h)))
                .chain(STEPS.map(|h| self.exact(system, h)))
        };
        self.systems.iter().flat_map(of_system).collect()
    }
}

impl Cell {
    pub fn path(&self, folder: &Path) -> PathBuf {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(format!("{} {:?}", env!("CARGO_PKG_VERSION"), self.settings).as_bytes());
        let (scheme, h) = (self.settings.scheme.unwrap_or_default(), self.settings.h.unwrap_or_default());
        folder.join(format!("{}-{scheme}-h{h}-{:016x}.safetensors", self.system, hasher.finish()))
    }

    /// Trains the cell unless a readable model of it is there, and says which. The device is no part
    /// of its name, so that shards may run on different ones.
    pub fn ensure_saved(&self, folder: &Path, device: Device) -> Outcome<String> {
        let (path, clock) = (self.path(folder), Instant::now());
        if read_model(&path).is_ok() {
            return Ok("already done".into());
        }
        let output = Output::new(&path)?;
        let mut job = Job::new(
            &Source::System(self.system),
            &Settings { device: Some(device), ..self.settings.clone() },
        )?;
        job.skip_test();
        let learned = pollster::block_on(async {
            while job.next().await?.is_some() {}
            job.best().await
        })?;
        output.write(&learned.model().to_bytes())?;
        Ok(format!("{:.2} s", clock.elapsed().as_secs_f64()))
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let scheme = self.settings.scheme.unwrap_or_default();
        let is_best = !self.settings.raw_angles && scheme == Scheme::Midpoint;
        let kind = if is_best { "our best".into() } else { scheme.to_string() };
        write!(out, "{}, h = {}, {kind}", self.system, self.settings.h.unwrap_or_default())
    }
}

/// Every cell of a grid, trained.
pub struct Cells {
    pub grid: Grid,
    models: Vec<(Cell, Learned)>,
}

impl Cells {
    pub fn load(grid: Grid, folder: &Path) -> Outcome<Self> {
        let load = |cell: Cell| Ok((cell.clone(), Learned::new(read_model(&cell.path(folder))?)));
        Ok(Self { models: grid.cells().into_iter().map(load).collect::<Outcome<_>>()?, grid })
    }

    fn find(&self, wanted: &Cell) -> &Learned {
        self.models
            .iter()
            .find(|(cell, _)| cell == wanted)
            .map(|(_, learned)| learned)
            .expect("the cell is in the grid")
    }

    pub fn best(&self, system: System, h: f64) -> &Learned {
        self.find(&self.grid.best(system, h))
    }

    pub fn exact(&self, system: System, h: f64) -> &Learned {
        self.find(&self.grid.exact(system, h))
    }

    pub fn reproduction(&self, system: System, h: f64, scheme: Scheme) -> &Learned {
        self.find(&self.grid.reproduction(system, h, scheme))
    }
}
