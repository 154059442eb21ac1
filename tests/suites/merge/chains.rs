//! Jobs in random order, each on what the ones before it left. Some faults lie between two calls
//! that are each right.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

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
    /// It went through a job that chooses its own holes, so a job may refuse to trust them.
    is_spoiled: bool,
    /// Then no job may refuse it, whatever has become of its holes.
    is_sealed: bool,
}

impl Pending {
    fn new(file: PathBuf, changes: Model) -> Self {
        Self { file, changes, map: None, is_spoiled: false, is_sealed: false }
    }

    fn diff(&self) -> Diff {
        let mut diff = Diff::new(&self.file);
        diff.map_file = self.map.clone();
        diff
    }
}

/// Runs a job on the diffs. It may refuse only a spoiled one, and must then take their ranges.
fn with_diffs<T>(pending: &[Pending], job: impl Fn(&[Diff]) -> Result<T>) {
    let Err(error) = job(&pending.iter().map(Pending::diff).collect::<Vec<_>>()) else { return };
    assert_eq!(error.kind(), ErrorKind::InexactMap, "{error}");
    let is_to_blame = |it: &Pending| it.is_spoiled && !it.is_sealed && it.map.is_none();
    assert!(pending.iter().any(is_to_blame), "a right chain was refused: {error}");
    println!("refused: {error}");
    let with_ranges = |it: &Pending| Diff::new(&it.file).ranges(it.changes.ranges());
    job(&pending.iter().map(with_ranges).collect::<Vec<_>>()).unwrap();
}

struct Chain<'a> {
    random: &'a mut Rng,
    mounts: &'a [&'a Path],
    /// Where copies go that are to lose their holes.
    fuse: Option<&'a Path>,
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
    fn merge(&mut self, base: PathBuf, pending: &[Pending], options: MergeOptions<'_>) -> PathBuf {
        let options = options
            .granule(64 * KIB)
            .reflink(pick(self.random, &[Reflink::Auto, Reflink::Auto, Reflink::Never]))
            .cache(pick(self.random, Cache::ALL))
            .sync(pick(self.random, &[SyncMode::None, SyncMode::End]));
        if self.random.bool() {
            with_diffs(pending, |diffs| merge_in_place(&base, diffs, &options));
            return base;
        }
        let output = self.new_path();
        with_diffs(pending, |diffs| merge(&base, diffs, &output, &options));
        output
    }

    /// Writes a diff as a VMM does, or takes it, sealed or bare, from a memory whose cleared pages are holes.
    fn snapshot(&mut self) {
        // The last page never changes, so that no diff is dense.
        let length = self.image.length();
        let changes = Model::new(length).merged(&Model::random(self.random, length - PAGE));
        let file = self.new_path();
        let before =
            self.pending.iter().fold(self.image.model.clone(), |all, it| all.merged(&it.changes));
        let (way, mut is_sealed) = (self.random.u8(..3), false);
        if way == 0 {
            changes.create(&file);
        } else if way == 1 {
            let memory = before.merged(&changes).without_zeros().create(self.new_path());
            is_sealed = self.random.bool();
            let options = MakeDiffOptions::new().ranges(changes.ranges()).bare(!is_sealed);
            make_diff(None, &memory.path, &file, &options).unwrap();
        } else {
            let memory = before.merged(&changes).without_zeros().create(self.new_path());
            let (diff, options) =
                (Model::new(length).create(&file), self.copy_options(&[Sparse::Exact]));
            copy_ranges(memory.open(), diff.edit(), &changes.ranges(), &options).unwrap();
        }
        self.pending.push_back(Pending { is_sealed, ..Pending::new(file, changes) });
    }

    /// Seals a diff, which may be sealed already. The one before it is its parent.
    fn seal(&mut self) {
        let index = self.random.usize(..self.pending.len());
        let parent = index.checked_sub(1).map_or(&self.image.path, |it| &self.pending[it].file);
        let options = SealOptions::new().parent(parent.into());
        let diff = &mut self.pending[index];
        with_diffs(std::slice::from_ref(diff), |diffs| seal(diffs[0].clone(), &options));
        (diff.is_sealed, diff.map) = (true, None);
    }

    /// Does to a diff's holes what other tools do. Only a sealed one can bear that.
    fn mistreat(&mut self) {
        let (index, arrived) = (self.random.usize(..self.pending.len()), self.new_path());
        let diff = &mut self.pending[index];
        if diff.is_sealed {
            let bytes = Model::new(0).bytes(0, &fs::read(&diff.file).unwrap());
            diff.file =
                if self.random.bool() { bytes } else { bytes.without_zeros() }.create(arrived).path;
        }
    }

    /// Copies a diff exactly, or with its saved map in a way that spoils its holes.
    fn ship(&mut self) {
        let (index, arrived) = (self.random.usize(..self.pending.len()), self.new_path());
        if self.pending[index].is_spoiled {
            let (file, options) =
                (self.pending[index].file.clone(), self.copy_options(Sparse::ALL));
            // An exact copy of a file that is marked as an image is marked too.
            copy_file(file, &arrived, &options).unwrap();
            self.pending[index].file = arrived;
            return;
        }
        let layouts = if self.pending[index].map.is_none() && self.random.bool() {
            &[Sparse::Exact][..]
        } else {
            &[Sparse::Auto, Sparse::Keep, Sparse::Always, Sparse::Never]
        };
        let (options, map) = (self.copy_options(layouts), self.new_path());
        let diff = &mut self.pending[index];
        if options.sparse != Sparse::Exact && diff.map.is_none() {
            write_map(&diff.file, &File::create(&map).unwrap(), &MapOptions::new()).unwrap();
            diff.map = Some(map);
        }
        copy_file(&diff.file, &arrived, &options).unwrap();
        diff.file = arrived;
    }

    /// Stores `runs` of a file in pieces of any size and order. Gives the ranges that undo that.
    fn scatter(&mut self, file: &Path, runs: Vec<Run>) -> (PathBuf, Vec<Range>) {
        let (longest, mut pieces) = (pick(self.random, &[200, PAGE, 9 * PAGE, MIB]), Vec::new());
        for (mut offset, end) in runs.into_iter().map(|(start, length)| (start, start + length)) {
            while offset < end {
                pieces.push(Range::new(offset, 0, self.random.u64(1..=longest).min(end - offset)));
                offset += pieces.last().unwrap().length;
            }
        }
        self.random.shuffle(&mut pieces);
        let (mut stored, mut back) = (0, Vec::new());
        for piece in &mut pieces {
            *piece = Range::new(piece.source_offset, stored, piece.length);
            back.push(Range::new(stored, piece.source_offset, piece.length));
            stored += piece.length;
        }
        back.sort_by_key(|range| range.destination_offset);
        let (source, path) = (File::open(file).unwrap(), self.new_path());
        copy_ranges(source, File::create(&path).unwrap(), &pieces, &CopyOptions::new()).unwrap();
        (path, back)
    }

    /// Sends a diff through an archive, as a diff.
    fn ship_packed(&mut self) {
        let (index, arrived) = (self.random.usize(..self.pending.len()), self.new_path());
        let (archive, options) = (self.new_path(), self.pack_options().length(self.image.length()));
        let pack = |diffs: &[Diff]| {
            let member = Member::diff(diffs[0].clone()).name(arrived.file_name().unwrap());
            pack(&[member], &archive, &options)
        };
        if self.random.bool() {
            with_diffs(std::slice::from_ref(&self.pending[index]), pack);
        } else {
            let Pending { file, changes, .. } = &self.pending[index];
            let (file, ranges) = self.scatter(&file.clone(), changes.runs());
            pack(&[Diff::new(file).ranges(ranges)]).unwrap();
        }
        let is_sealed = self.random.bool();
        unpack(&archive, arrived.parent().unwrap(), &UnpackOptions::new().bare(!is_sealed))
            .unwrap();
        self.pending[index] =
            Pending { is_sealed, ..Pending::new(arrived, self.pending[index].changes.clone()) };
    }

    fn pack_options(&mut self) -> PackOptions<'static> {
        PackOptions::new().compression(pick(self.random, Compression::ALL))
    }

    /// Sends a file through a job that keeps its bytes and chooses its holes. Gives the new path.
    fn treat_as_image(&mut self, file: PathBuf) -> PathBuf {
        let (result, way) = (self.new_path(), self.random.u8(..6));
        println!("as an image, in way {way}");
        match way {
            0 => {
                dig_holes(&file, &DigOptions::new()).unwrap();
                return file;
            }
            1 => {
                copy_stream(&mut File::open(file).unwrap(), &result, &StreamOptions::new())
                    .unwrap();
            }
            2 => {
                let (member, mut bytes) = (Member::image(file), Vec::new());
                let member = member.name(result.file_name().unwrap());
                pack(&[member], &mut bytes, &self.pack_options()).unwrap();
                unpack(&mut &bytes[..], result.parent().unwrap(), &UnpackOptions::new()).unwrap();
            }
            3 => {
                let stop =
                    self.fuse.unwrap_or(self.mounts[0]).join(format!("stop-{}", self.made.len()));
                copy_file(file, &stop, &CopyOptions::new()).unwrap();
                copy_file(&stop, &result, &CopyOptions::new()).unwrap();
                self.made.push(stop);
            }
            4 => {
                let length = fs::metadata(&file).unwrap().len();
                let (file, ranges) = self.scatter(&file, vec![(0, length)]);
                let (source, made) =
                    (File::open(file).unwrap(), Model::new(length).create(&result));
                copy_ranges(source, made.edit(), &ranges, &CopyOptions::new()).unwrap();
            }
            _ => _ = copy_file(file, &result, &self.copy_options(Sparse::ALL)).unwrap(),
        }
        result
    }

    fn spoil(&mut self) {
        let index = self.random.usize(..self.pending.len());
        self.pending[index].file = self.treat_as_image(self.pending[index].file.clone());
        self.pending[index].is_spoiled = true;
    }

    /// Makes one diff of two, with `fold` or with a merge, as users try.
    fn fold(&mut self) {
        let index = self.random.usize(..self.pending.len() - 1);
        let pair: Vec<_> = self.pending.drain(index..index + 2).collect();
        let mut folded = Pending::new(self.new_path(), pair[0].changes.merged(&pair[1].changes));
        if pair[0].map.is_none() && !pair[0].is_sealed && self.random.bool() {
            // A sealed diff knows that the older one is not all of the memory beneath it.
            let options = MergeOptions::new().strategy(Strategy::Runs).allow_other_base(true);
            folded.file = self.merge(pair[0].file.clone(), &pair[1..], options);
            folded.is_spoiled = self.image.length().is_multiple_of(MIB);
        } else {
            folded.is_sealed = self.random.bool();
            let options = FoldOptions::new().bare(!folded.is_sealed);
            with_diffs(&pair, |diffs| fold(diffs, &folded.file, &options));
        }
        self.pending.insert(index, folded);
    }

    fn apply(&mut self, count: usize) {
        let oldest: Vec<_> = self.pending.drain(..count).collect();
        let options = MergeOptions::new().strategy(pick(self.random, Strategy::ALL));
        self.image.path = self.merge(self.image.path.clone(), &oldest, options);
        self.image.model =
            oldest.iter().fold(self.image.model.clone(), |image, it| image.merged(&it.changes));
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
    let mounts: Vec<_> = or_skip!([XFS, BTRFS, EXT4, TMPFS].iter().map(Fs::mount).collect());
    let fuse = or_skip!(BINDFS.mount());
    run_chains(mounts.iter().map(|it| &**it).collect(), Some(&fuse));
}

/// This one needs no root, so `make check` runs it.
#[test]
fn so_does_any_chain_in_a_plain_directory() {
    let home = scratch();
    let sample = Model::comb(MIB, 2 * PAGE).create(home.path().join("sample"));
    if extents(&sample.path, .., &ExtentsOptions::new()).unwrap().accuracy() != Accuracy::Exact {
        or_skip!(skip::<()>("it needs TMPDIR on ext4, XFS, btrfs or tmpfs"));
    }
    run_chains(vec![home.path()], None);
}

fn run_chains(mut mounts: Vec<&Path>, fuse: Option<&Path>) {
    let no_flags = rustix::fs::XattrFlags::empty();
    let has_xattrs =
        mounts.iter().all(|it| rustix::fs::setxattr(*it, "user.a", b"", no_flags).is_ok());
    for_seeds(48, |random| {
        mounts.rotate_left(1);
        // Only a file as long as a guest's memory is marked, so only such a diff gets spoiled.
        let length =
            if random.u8(..4) > 0 { random.u64(1..4) * MIB } else { random.u64(16..768) * PAGE };
        let may_spoil = has_xattrs && length.is_multiple_of(MIB);
        let image = Model::random(random, length).create(mounts[0].join("image"));
        let (made, pending) = (vec![image.path.clone()], VecDeque::new());
        let mut chain = Chain { random, mounts: &mounts, fuse, made, image, pending };
        for _ in 0..28 {
            let (step, waiting) = (chain.random.u8(..20), chain.pending.len());
            println!("step {step}, with {waiting} diffs");
            match step {
                0..2 if waiting > 0 => chain.ship(),
                2..5 if waiting > 1 => chain.fold(),
                5 if waiting > 0 => {
                    let count = chain.random.usize(1..=waiting);
                    chain.apply(count);
                }
                6 => chain.image.path = chain.treat_as_image(chain.image.path.clone()),
                7..11 => chain.disturb(),
                11 if waiting > 0 => chain.ship_packed(),
                12..14 if waiting > 0 && may_spoil => chain.spoil(),
                14..16 if waiting > 0 => chain.seal(),
                16..18 if waiting > 0 => chain.mistreat(),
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
