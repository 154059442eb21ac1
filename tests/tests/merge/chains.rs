//! Jobs in random order, each on what the ones before it left. Some faults lie between two calls
//! that are each right.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::path::PathBuf;

use fastrand::Rng;
use holecopy::*;
use holecopy_tests::*;

/// A diff on its way to the image.
struct Pending {
    file: PathBuf,
    /// The pages that the guest changed, whatever has become of the file's holes.
    changes: Model,
    /// Its saved map, once it has been shipped.
    map: Option<PathBuf>,
}

impl Pending {
    fn diff(&self) -> Diff {
        let mut diff = Diff::new(&self.file);
        diff.map_file = self.map.clone();
        diff
    }
}

struct Chain<'a> {
    random: &'a mut Rng,
    mounts: &'a [Mount],
    made: Vec<PathBuf>,
    image: Sample,
    /// Oldest first.
    pending: VecDeque<Pending>,
}

impl Chain<'_> {
    /// Most files share the first mount, so that they can be cloned.
    fn new_path(&mut self) -> PathBuf {
        let mount =
            if self.random.u8(..3) > 0 { 0 } else { self.random.usize(..self.mounts.len()) };
        self.made.push(self.mounts[mount].join(self.made.len().to_string()));
        self.made.last().unwrap().clone()
    }

    fn copy_options(&mut self, layouts: &[Sparse]) -> CopyOptions<'static> {
        CopyOptions::new()
            .sparse(pick(self.random, layouts))
            .reflink(pick(self.random, &[Reflink::Auto, Reflink::Auto, Reflink::Never]))
            .cache(pick(self.random, Cache::ALL))
    }

    /// Merges into `base`, in place or into a new file, and gives the path of the result.
    fn merge(&mut self, base: PathBuf, diffs: &[Diff], strategy: Strategy) -> PathBuf {
        let options = MergeOptions::new()
            .strategy(strategy)
            .granule(64 * KIB)
            .reflink(pick(self.random, &[Reflink::Auto, Reflink::Auto, Reflink::Never]))
            .cache(pick(self.random, Cache::ALL))
            .sync(pick(self.random, &[SyncMode::None, SyncMode::End]));
        if self.random.bool() {
            merge_in_place(&base, diffs, &options).unwrap();
            return base;
        }
        let output = self.new_path();
        merge(&base, diffs, &output, &options).unwrap();
        output
    }

    /// Writes a diff as a VMM does, or takes it from a memory whose cleared pages are holes.
    fn snapshot(&mut self) {
        // The last page never changes, so that no diff is dense.
        let length = self.image.length();
        let changes = Model::new(length).merged(&Model::random(self.random, length - PAGE));
        let file = self.new_path();
        if self.random.bool() {
            changes.create(&file);
        } else {
            let memory = self.image.merged(&changes).without_zeros().create(self.new_path());
            let (diff, options) =
                (Model::new(length).create(&file), self.copy_options(&[Sparse::Exact]));
            copy_ranges(memory.open(), diff.edit(), &changes.ranges(), &options).unwrap();
        }
        self.pending.push_back(Pending { file, changes, map: None });
    }

    /// Copies a diff exactly, or with its saved map in a way that spoils its holes.
    fn ship(&mut self) {
        let (index, arrived) = (self.random.usize(..self.pending.len()), self.new_path());
        let layouts = if self.pending[index].map.is_none() && self.random.bool() {
            &[Sparse::Exact][..]
        } else {
            &[Sparse::Auto, Sparse::Keep, Sparse::Always, Sparse::Never]
        };
        let (options, map) = (self.copy_options(layouts), self.new_path());
        let diff = &mut self.pending[index];
        if options.sparse != Sparse::Exact && diff.map.is_none() {
            write_map(&diff.file, File::create(&map).unwrap(), &MapOptions::new()).unwrap();
            diff.map = Some(map);
        }
        copy_file(&diff.file, &arrived, &options).unwrap();
        diff.file = arrived;
    }

    fn fold(&mut self) {
        let index = self.random.usize(..self.pending.len() - 1);
        if self.pending[index].map.is_none() {
            let newer = self.pending.remove(index + 1).unwrap();
            let file =
                self.merge(self.pending[index].file.clone(), &[newer.diff()], Strategy::Runs);
            let changes = self.pending[index].changes.merged(&newer.changes);
            self.pending[index] = Pending { file, changes, map: None };
        }
    }

    fn apply(&mut self, count: usize) {
        let oldest: Vec<_> = self.pending.drain(..count).collect();
        let diffs: Vec<_> = oldest.iter().map(Pending::diff).collect();
        let strategy = pick(self.random, Strategy::ALL);
        self.image.path = self.merge(self.image.path.clone(), &diffs, strategy);
        self.image.model =
            oldest.iter().fold(self.image.model.clone(), |image, it| image.merged(&it.changes));
    }

    fn copy_image(&mut self) {
        let (copy, options) = (self.new_path(), self.copy_options(Sparse::ALL));
        copy_file(&self.image, &copy, &options).unwrap();
        self.image.path = copy;
    }

    /// What other programs do between two jobs. None of it changes a byte.
    fn disturb(&mut self) {
        let files = self.pending.iter().map(|it| &it.file).chain([&self.image.path]);
        let file = self.random.choice(files.collect::<Vec<_>>()).unwrap().clone();
        match self.random.u8(..4) {
            0 => evict(file),
            1 => _ = copy_file(file, self.new_path(), &CopyOptions::new()).unwrap(),
            _ => _ = fs::read(file).unwrap(),
        }
    }
}

#[test]
fn any_chain_of_jobs_ends_in_the_guests_memory() {
    let mut mounts: Vec<_> = or_skip!([XFS, BTRFS, EXT4, TMPFS].iter().map(Fs::mount).collect());
    for_seeds(24, |random| {
        mounts.rotate_left(1);
        let length = random.u64(16..768) * PAGE;
        let image = Model::random(random, length).create(mounts[0].join("image"));
        let (made, pending) = (vec![image.path.clone()], VecDeque::new());
        let mut chain = Chain { random, mounts: &mounts, made, image, pending };
        for _ in 0..24 {
            let (step, waiting) = (chain.random.u8(..12), chain.pending.len());
            println!("step {step}, with {waiting} diffs");
            match step {
                0..2 if waiting > 0 => chain.ship(),
                2..5 if waiting > 1 => chain.fold(),
                5 if waiting > 0 => {
                    let count = chain.random.usize(1..=waiting);
                    chain.apply(count);
                }
                6 => chain.copy_image(),
                7..11 => chain.disturb(),
                _ => chain.snapshot(),
            }
        }
        // Only now is anything checked, since a check would change what is cached.
        chain.snapshot();
        chain.apply(chain.pending.len());
        chain.image.assert_intact();
        chain.made.iter().for_each(|path| _ = fs::remove_file(path));
    });
}
