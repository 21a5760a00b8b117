//! The built-in library.

use crate::disp;
use std::path::Path;

#[test]
fn the_examples_of_each_file_pass() {
    for name in ["std/nat", "std/list", "std/stream", "std/int"] {
        let mut loaded = disp("");
        loaded.file = loaded.workspace.load(Path::new(name)).unwrap_or_else(|error| panic!("{error}"));
        loaded.passes();
    }
}
