//! Many callers in one process.

use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use holecopy::ErrorKind;
use holecopy_tests::{KIB, MIB, XFS, or_skip, proc_number, with_descriptor_limit};

use crate::job::Job;
use crate::scene::{Done, Scene};
use crate::support::{Resources, Tally, alone, at_call, forbid_hanging, quick_or, seeded};
use crate::verdict::End;

const CALLERS: usize = 64;

/// Starts all the jobs at once, each to be cancelled at the given call, with `spare` descriptors
/// among them. The checks come afterwards, since they need descriptors too.
fn run_together(callers: &[(Scene, Job, u64)], spare: u64) -> Vec<holecopy::Result<Done>> {
    let mut calls: Vec<_> = callers.iter().map(|(scene, job, _)| scene.prepare(job)).collect();
    let (start, limit) = (&Barrier::new(CALLERS), Resources::now().descriptors as u64 + spare);
    with_descriptor_limit(limit, || {
        thread::scope(|scope| {
            let threads: Vec<_> = std::iter::zip(callers, &mut calls)
                .map(|((_, job, nth), call)| {
                    let token = job.cancel.clone();
                    scope.spawn(move || {
                        start.wait();
                        at_call(*nth, move || token.cancel(), call).0
                    })
                })
                .collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        })
    })
}

/// Left alone, glibc keeps free megabytes at the top of each thread's heap, out of a trim's reach.
fn keep_no_free_memory() {
    // SAFETY: this only sets when the allocator hands free pages back to the kernel.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 0)
    };
}

fn memory_in_use() -> u64 {
    // SAFETY: this only hands the allocator's free pages back to the kernel.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::malloc_trim(0)
    };
    proc_number("/proc/self/status", "RssAnon") * KIB
}

#[test]
fn sixty_four_callers_with_cancels_and_few_descriptors_leak_nothing() {
    alone(|| {
        keep_no_free_memory();
        let mount = or_skip!(XFS.mount());
        let (scene, mut tally, mut random) = (Scene::create(&mount), Tally::default(), seeded());
        let jobs: Vec<_> = Job::all().map(|job| job.to_string()).collect();
        let (resources, started) = (Resources::now(), Instant::now());
        let mut memory = Vec::new();
        while memory.len() < 4 || started.elapsed() < Duration::from_secs(quick_or(0, 60)) {
            forbid_hanging();
            let callers: Vec<_> = (0..CALLERS)
                .map(|number| {
                    let (scene, job) =
                        (scene.for_caller(number), Job::new(random.choice(&jobs).unwrap()));
                    scene.reset(&job);
                    (scene, job, if random.u8(..3) == 0 { random.u64(..60) } else { u64::MAX })
                })
                .collect();
            let outcomes = run_together(&callers, [16, 64, 128, 256][memory.len() % 4]);
            for ((scene, job, _), outcome) in callers.iter().zip(&outcomes) {
                tally.count_outcome(outcome);
                let verdict = match outcome {
                    Err(error)
                        if error.kind() == ErrorKind::Cancelled && job.cancel.is_cancelled() =>
                    {
                        Ok(())
                    }
                    Err(error) if error.errno() != libc::EMFILE => {
                        Err(format!("it failed: {error}"))
                    }
                    _ => Ok(()),
                };
                tally.record(job, verdict.and_then(|()| scene.judge(job, outcome, End::Error)));
            }
            resources.unchanged().unwrap();
            memory.push(memory_in_use());
        }
        let (first, last) = (memory[0], memory[memory.len() - 1]);
        println!(
            "{} rounds; {first} bytes in use after the first, {last} after the last",
            memory.len()
        );
        assert!(last <= first + 16 * MIB, "memory grows: {memory:?}");
        assert!(tally.counted("succeeded") > 0 && tally.counted("cancelled") > 0);
        scene.judge_inputs().unwrap();
        tally.finish();
    });
}
