//! End-to-end tests of treecert.

pub use treecert_testkit::reference;
