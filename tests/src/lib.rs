//! End-to-end tests of treecert.
