//! The command, run as a user runs it.

mod bad_input;
mod files;
mod import;
mod own_system;
mod reproduce;
mod shell;
mod tables;
mod workflow;
