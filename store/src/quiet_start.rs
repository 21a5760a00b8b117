//! Keeps sled's start cheap.
//!
//! sled 0.34 starts seven threads that spin until the last is spawned. When they preempt the thread
//! that spawns them, each burns a time slice: 13 ms of CPU in all, more than most proofs take.
//! Batch threads confined to one CPU do not preempt each other, so nothing spins.

/// While it lives, this thread and those that it spawns are batch threads on one CPU.
pub(crate) struct QuietStart {
    #[cfg(target_os = "linux")]
    restore: Option<libc::cpu_set_t>,
}

#[cfg(not(target_os = "linux"))]
impl QuietStart {
    pub(crate) fn begin() -> QuietStart {
        QuietStart {}
    }
}

#[cfg(target_os = "linux")]
impl QuietStart {
    pub(crate) fn begin() -> QuietStart {
        // SAFETY: these calls concern this thread alone, the sets are plain bits of the size that
        // is passed, and `cpu` is within them.
        unsafe {
            let (mut all, mut one): (libc::cpu_set_t, libc::cpu_set_t) = (std::mem::zeroed(), std::mem::zeroed());
            let cpu = libc::sched_getcpu() as usize;
            if cpu >= libc::CPU_SETSIZE as usize
                || libc::sched_getscheduler(0) != libc::SCHED_OTHER
                || libc::sched_getaffinity(0, size_of_val(&all), &mut all) != 0
            {
                return QuietStart { restore: None };
            }
            libc::CPU_SET(cpu, &mut one);
            schedule(libc::SCHED_BATCH, &one);
            QuietStart { restore: Some(all) }
        }
    }
}

#[cfg(target_os = "linux")]
impl Drop for QuietStart {
    fn drop(&mut self) {
        if let Some(all) = &self.restore {
            schedule(libc::SCHED_OTHER, all);
        }
    }
}

/// A refusal costs only time, so it is not reported.
#[cfg(target_os = "linux")]
fn schedule(policy: libc::c_int, cpus: &libc::cpu_set_t) {
    // SAFETY: both pointers are to live values, and priority 0 is the one that both policies take.
    unsafe {
        libc::sched_setscheduler(0, policy, &std::mem::zeroed());
        libc::sched_setaffinity(0, size_of_val(cpus), cpus);
    }
}
