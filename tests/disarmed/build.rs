//! Copies the kernel's source, with a switch on each side condition.

use std::{env, fs, path::Path};

include!("conditions.rs");

fn main() {
    let (kernel, copy) = (Path::new("../../kernel/src"), env::var("OUT_DIR").unwrap());
    println!("cargo::rerun-if-changed={}", kernel.display());
    for entry in fs::read_dir(kernel).unwrap() {
        let file = entry.unwrap().file_name();
        let original = fs::read_to_string(kernel.join(&file)).unwrap().replace('\r', "");
        // The root is included in ours, where attributes of a whole crate may not stand.
        let lines = original.lines().filter(|line| !line.starts_with("//!") && !line.starts_with("#!"));
        let mut source = lines.collect::<Vec<_>>().join("\n");
        for (name, _, old, new) in CONDITIONS.iter().filter(|condition| file == condition.1) {
            assert_eq!(source.matches(old).count(), 1, "bring `{name}` in conditions.rs up to date with {file:?}");
            source = source.replace(old, &new.replace("OFF", &format!("crate::is_off({name:?})")));
        }
        fs::write(Path::new(&copy).join(file), source).unwrap();
    }
}
