//! End-to-end tests of treecert.

pub mod reference;
