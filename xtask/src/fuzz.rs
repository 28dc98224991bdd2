//! `cargo xtask fuzz`: feeds the parsers mutated inputs. The tests below run a few of the same cases.

mod mutate;
mod target;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use clap::ValueEnum;
use stride_host::Host;

use self::mutate::{Random, mutate};
use self::target::Target;
use crate::workspace;

/// Look for inputs that make a parser panic, hang or write a file that cannot be read
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The parsers to try, one after another [default: all]
    targets: Vec<Target>,
    /// How long to try each
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// Picks the mutations; the same seed gives the same cases
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// A folder of more files to start from
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
}

/// A case that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(60);
/// Larger inputs are slow, and reach nothing new.
const LARGEST: usize = 100_000;

pub(crate) fn run(args: &Args) -> Result<()> {
    let folder = workspace::root().join("target/fuzz");
    std::fs::create_dir_all(&folder)?;
    let targets = if args.targets.is_empty() { Target::value_variants() } else { &args.targets };
    let failures: usize = targets.iter().map(|&target| fuzz(target, args, &folder)).sum::<Result<_>>()?;
    ensure!(failures == 0, "{failures} kinds of failure; their inputs are in {}", folder.display());
    Ok(())
}

/// Returns how many kinds of failure it found.
fn fuzz(target: Target, args: &Args, folder: &Path) -> Result<usize> {
    let mut cases = Cases::new(target, args.seed)?;
    if let Some(from) = &args.from {
        cases.seeds.extend(target::files(from, target.endings())?.into_iter().filter(|seed| seed.len() < LARGEST));
    }
    // A worker that hangs can be left behind.
    let ((ask, asked), (answer, answered)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
    std::thread::spawn(move || {
        let host = target::host();
        asked.iter().try_for_each(|input| answer.send(check(target, &host, &input)).ok())
    });
    let path = |name: &str| folder.join(name).with_extension(target.endings()[0]);
    let (started, mut kinds, mut tried, mut accepted) = (Instant::now(), BTreeSet::new(), 0, 0);
    while started.elapsed().as_secs() < args.seconds {
        let input = cases.next();
        // Stored first, as running out of memory or of stack ends the process.
        std::fs::write(path("latest"), &input)?;
        ask.send(input.clone())?;
        tried += 1;
        match answered.recv_timeout(PATIENCE) {
            Err(_) => bail!("{} hangs", path("latest").display()),
            Ok(Ok(false)) => {}
            Ok(Ok(true)) => {
                accepted += 1;
                cases.keep(input);
            }
            Ok(Err(failure)) if kinds.insert(format!("{failure:#}").replace(char::is_numeric, "")) => {
                let path = path(&format!("{}-{tried}", args.seed));
                std::fs::write(&path, input)?;
                println!("{}: {failure:#}", path.display());
            }
            Ok(Err(_)) => {}
        }
    }
    println!("{target:?}: {tried} cases, {accepted} accepted, {} kinds of failure", kinds.len());
    Ok(kinds.len())
}

fn check(target: Target, host: &Host, input: &[u8]) -> Result<bool> {
    catch_unwind(AssertUnwindSafe(|| target.check(host, input))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(anyhow!("panic: {}", text.unwrap_or_default()))
    })
}

/// An endless supply of inputs. Accepted ones are mutated further, which reaches deeper than any one change.
struct Cases {
    seeds: Vec<Vec<u8>>,
    accepted: Vec<Vec<u8>>,
    random: Random,
}

impl Cases {
    fn new(target: Target, seed: u64) -> Result<Self> {
        Ok(Self {
            seeds: target.seeds(&target::host())?,
            accepted: Vec::new(),
            random: Random(stride_scene::SplitMix(seed)),
        })
    }

    fn next(&mut self) -> Vec<u8> {
        let Self { seeds, accepted, random } = self;
        let pool = if accepted.is_empty() || random.below(3) == 0 { &*seeds } else { &*accepted };
        let (start, changes) = (random.pick(pool).clone(), *random.pick(&[1, 1, 1, 2, 4]));
        (0..changes).fold(start, |input, _| {
            let mut changed = mutate(&input, random.pick::<Vec<u8>>(seeds), random);
            changed.truncate(LARGEST);
            changed
        })
    }

    fn keep(&mut self, input: Vec<u8>) {
        const KEPT: usize = 200;
        if self.accepted.len() == KEPT {
            self.accepted.swap_remove(self.random.below(KEPT));
        }
        self.accepted.push(input);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survives(target: Target, count: usize) {
        let (host, mut cases, mut accepted) = (target::host(), Cases::new(target, 0).unwrap(), 0);
        for _ in 0..count {
            let input = cases.next();
            let verdict = check(target, &host, &input);
            if verdict.unwrap_or_else(|failure| panic!("{failure:#}, for:\n{}", String::from_utf8_lossy(&input))) {
                accepted += 1;
                cases.keep(input);
            }
        }
        assert!(accepted > count / 20 && accepted < count, "{accepted} of {count} were accepted");
    }

    #[test]
    fn mutated_stride_files_never_panic() {
        survives(Target::Stride, 200);
    }

    #[test]
    fn mutated_bvh_files_never_panic() {
        survives(Target::Bvh, 3000);
    }

    #[test]
    fn mutated_gltf_files_never_panic() {
        survives(Target::Gltf, 2000);
    }

    #[test]
    fn mutated_vrm_files_never_panic() {
        survives(Target::Vrm, 500);
    }

    #[test]
    fn mutated_maps_never_panic() {
        survives(Target::Map, 300);
    }

    #[test]
    fn mutated_usd_files_never_panic() {
        survives(Target::Usd, 1000);
    }

    #[test]
    fn mutated_snapshots_never_panic() {
        survives(Target::Snapshot, 2000);
    }
}
