//! `treecert-classify FILE...`: holds each certificate of some packs or scripts against the honest checker.
//! It exits with 1 if one of them gives a false verdict, and with 2 if a file cannot be read.

use std::process::ExitCode;
use treecert_replay::{Pack, Replayer};
use treecert_testkit::bytes::{classify, pack_of};
use treecert_testkit::classify::{Class, deep};
use treecert_testkit::script::Script;

fn read(path: &str) -> Result<Pack, String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    if !path.ends_with(".script") {
        return Pack::from_bytes(&bytes).map_err(|cause| cause.to_string());
    }
    Script::read(&String::from_utf8_lossy(&bytes), 0).map(|script| pack_of(&script).0)
}

fn report(path: &str) -> u8 {
    let Ok(pack) = read(path).inspect_err(|message| eprintln!("error: {path}: {message}")) else { return 2 };
    let (mut replayer, mut code) = (Replayer::default(), 0);
    for &(_, certificate) in &pack.entries {
        let class = classify(&mut replayer, &pack, certificate);
        println!("{class:?} {certificate} {path}");
        code |= u8::from(class > Class::Sound);
    }
    code
}

fn main() -> ExitCode {
    let worst = deep(|| std::env::args().skip(1).map(|path| report(&path)).max());
    ExitCode::from(worst.unwrap_or_else(|| {
        eprintln!("usage: treecert-classify FILE...");
        2
    }))
}
