"""The flags of `meshport batch`."""

from dataclasses import dataclass

from ..core.options import option, validate
from ..core.report import Error


@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    jobs: int | None = option(
        None, "Jobs", "How many workers run at once; one for each core if left out", min=1, max=512
    )
    timeout: float = option(
        1800.0, "Timeout", "Seconds after which a job counts as hung", min=0.001, max=1e8
    )
    force: bool = option(False, "Force", "Also run the jobs that are up to date")
    scheduler: str | None = option(
        None, "Scheduler", "The address of a Dask scheduler, whose workers then run the jobs"
    )

    def __post_init__(self) -> None:
        validate(self)
        if self.jobs and self.scheduler:
            raise Error("BAD_OPTION", "A cluster sets its own number of workers; leave out --jobs")
