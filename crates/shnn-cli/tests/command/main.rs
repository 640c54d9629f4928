//! The command, run as a user runs it.

mod bad_input;
mod files;
mod reproduce;
mod shell;
mod workflow;
