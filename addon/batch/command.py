"""`meshport batch`, as the command line offers it."""

from ..core.options import make_options
from ..feature import Argument, Command, OptionSet
from .options import BatchOptions
from .run import run_batch

BATCH = Command(
    name="batch",
    help="Run the commands of a jobs file over many files",
    input=Argument("JOBS.toml", "A [[job]] table for each"),
    output=None,
    option_sets=(OptionSet(BatchOptions),),
    run=lambda call: run_batch(
        call.source, make_options(BatchOptions, call.options), verbose=call.verbose
    ),
)
