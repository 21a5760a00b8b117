//! What a process or a call costs.

use anyhow::{Result, ensure};
use std::io::{self, Read, Seek};
use std::num::NonZeroUsize;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Instant;
use treecert::Options;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// User and system seconds, on all threads.
    pub(crate) cpu: f64,
    pub(crate) wall: f64,
    /// The peak of resident memory. It is known only for a process, and is never less than this one's was.
    pub(crate) mebibytes: f64,
}

/// A process that has ended.
pub(crate) struct Ended {
    pub(crate) cost: Cost,
    pub(crate) status: ExitStatus,
    pub(crate) output: String,
}

fn cpu_seconds(usage: &libc::rusage) -> f64 {
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}

/// The `treecert` that was built beside this program, started in a folder.
pub(crate) fn treecert(folder: &Path, arguments: &str) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?.with_file_name("treecert"));
    command.current_dir(folder).args(arguments.split_whitespace());
    Ok(command)
}

/// A peer's command line, run by the shell.
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

pub(crate) fn one_job() -> Options {
    Options { jobs: NonZeroUsize::MIN, ..Options::default() }
}

pub(crate) fn of_process(command: &mut Command) -> Result<Ended> {
    let (mut file, start) = (tempfile::tempfile()?, Instant::now());
    let child = command.stdout(file.try_clone()?).spawn()?.id() as libc::pid_t;
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, both pointers are to live values, and nothing else waits for this child.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        ensure!(libc::wait4(child, &mut status, 0, &mut usage) == child, io::Error::last_os_error());
        usage
    };
    let mebibytes = usage.ru_maxrss as f64 / 1024.0;
    let (cost, mut output) =
        (Cost { cpu: cpu_seconds(&usage), wall: start.elapsed().as_secs_f64(), mebibytes }, String::new());
    file.rewind()?;
    file.read_to_string(&mut output)?;
    Ok(Ended { cost, status: ExitStatus::from_raw(status), output })
}

/// The same for a process that must succeed.
pub(crate) fn of_success(command: &mut Command) -> Result<Ended> {
    let ended = of_process(command)?;
    ensure!(ended.status.success(), "{command:?} ended with {}:\n{:.2000}", ended.status, ended.output);
    Ok(ended)
}

pub(crate) fn of_call<T>(call: impl FnOnce() -> T) -> (Cost, T) {
    let used = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a live value.
        unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let (before, start) = (used(), Instant::now());
    let result = call();
    (Cost { cpu: used() - before, wall: start.elapsed().as_secs_f64(), mebibytes: 0.0 }, result)
}

/// The least of each figure over some runs. Noise only adds.
pub(crate) fn least(runs: usize, mut measure: impl FnMut() -> Result<Cost>) -> Result<Cost> {
    (1..runs).try_fold(measure()?, |best, _| {
        let Cost { cpu, wall, mebibytes } = measure()?;
        Ok(Cost { cpu: cpu.min(best.cpu), wall: wall.min(best.wall), mebibytes: mebibytes.min(best.mebibytes) })
    })
}

pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// The CPU seconds that a new replayer takes for one certificate, with its lemmas and programs.
pub(crate) fn of_replay(objects: &treecert::ObjectMap, certificate: treecert::Id) -> Result<f64> {
    let replay = || {
        let (cost, settled) = of_call(|| treecert::replay::Replayer::default().settle(objects, certificate));
        Ok(settled.map(|_| cost)?)
    };
    Ok(least(5, replay)?.cpu)
}
