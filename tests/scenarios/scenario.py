"""A scenario says what to call, and what must come of it in every language."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Open:
    """A file or directory that the job gets as a descriptor."""

    path: str
    is_written: bool = False


@dataclass(frozen=True)
class Stream:
    """A file that the job gets as its language's own kind of stream."""

    path: str


@dataclass(frozen=True)
class Ranged:
    """A file that the job reads through a function, at any offset."""

    path: str


@dataclass(frozen=True)
class Archive:
    """A base or a parent that lies in an archive."""

    source: object
    member: str = ""


def usual_status(outcome):
    if "kind" in outcome:
        return 2 if outcome["kind"] == "invalid_argument" and not outcome["path"] else 1
    return int(bool(outcome.get("skipped")))


@dataclass(frozen=True)
class Command:
    """How the command runs a job."""

    # The subcommand, with any flags that choose this job.
    words: str
    # Takes the job's arguments out of the dictionary that it is given, and gives their words. What
    # it leaves there becomes flags.
    arguments: object
    # Gives the exit status that goes with an outcome.
    status: object = usual_status


def in_order(*names):
    """For a `Command` whose arguments are plain paths."""
    return lambda given: [given.pop(name) for name in names]


@dataclass(frozen=True)
class Scenario:
    job: str
    arguments: dict
    error: str = ""
    # Some of what the driver prints.
    outcome: dict = field(default_factory=dict)
    # For each path that may be made or changed: what it must be. All else stays as it was.
    made: dict = field(default_factory=dict)
    prepare: object = None
    on_xfs: bool = False
    least_seconds: float = 0
    # Languages that have no way to make this call.
    not_in: tuple = ()

    def gives(self, **outcome):
        return replace(self, outcome={**self.outcome, **outcome})

    def makes(self, path, content=None, **found):
        """`found` are fields of places.Found, `like` another path, `absent`, a map's `runs`,
        or an archive's `members`."""
        found.update({} if content is None else {"content": bytes(content)})
        return replace(self, made={**self.made, path: {**self.made.get(path, {}), **found}})

    def fails(self, kind, **outcome):
        return replace(self, error=kind, made={}).gives(**outcome)

    def where(self, prepare=None, **conditions):
        return replace(self, prepare=prepare, **conditions)


def call(job, **arguments):
    # The counts of writes and reads are the same from run to run only with one worker.
    return Scenario(job, {"workers": 1, **arguments})


def layers(diffs):
    return [diff if isinstance(diff, dict) else {"diff": diff} for diff in diffs]


def diff_words(given):
    """For a `Command` that takes diffs."""
    diffs = given.pop("diffs")
    words = [diff["diff"] for diff in diffs]
    if any("map_file" in diff for diff in diffs):
        words += [f"--ranges={diff.get('map_file', 'auto')}" for diff in diffs]
    if any("is_archive" in diff for diff in diffs):
        words += [
            "--from-archives",
            *(f"--member={it['member']}" for it in diffs if "member" in it),
        ]
    return words
