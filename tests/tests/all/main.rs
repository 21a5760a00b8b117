//! End-to-end tests of the command and the library, in one program so that they link once.

mod conformance;
mod sandbox;
