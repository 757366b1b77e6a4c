"""`meshport batch`: runs the jobs of a file on workers, and sums up."""
