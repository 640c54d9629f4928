//! Mechanical models and their fits, against closed forms and simulations of known systems.

mod common;
mod model;
mod pairs;
mod recordings;
mod verdicts;
