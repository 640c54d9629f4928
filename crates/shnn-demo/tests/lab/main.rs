//! The lab, driven as the page drives it.

mod numbers;
mod page;
mod scenes;
